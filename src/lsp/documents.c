/* The editor's names for files and places, and its texts. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lsp/session.h"

const char *il_uri_to_path(il_arena *arena, const char *uri) {
    const char *at = uri && il_starts_with(uri, "file:") ? uri + strlen("file:") : NULL;
    if (at && il_starts_with(at, "//")) at = strchr(at + 2, '/');
    if (!at || *at != '/') return NULL;
    il_buf path = il_buf_new(arena);
    for (; *at; at++) {
        const bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        il_buf_putc(&path,
                    (char)(is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at));
        if (is_escape) at += 2;
    }
    return path.text;
}

/* With "..", since models may lie beside the root. */
static const char *path_from(il_arena *arena, const char *folder, const char *path) {
    const il_strings from = il_split(arena, folder, "/"), to = il_split(arena, path, "/");
    il_strings steps = {0};
    size_t shared = 0;
    while (shared < from.count && shared < to.count &&
           il_equal(from.items[shared], to.items[shared]))
        shared++;
    for (size_t i = shared; i < from.count; i++) IL_PUSH(arena, steps, "..");
    for (size_t i = shared; i < to.count; i++) IL_PUSH(arena, steps, to.items[i]);
    return il_join(arena, steps, "/");
}

const char *il_lsp_file(const il_lsp *lsp, il_arena *arena, const char *uri) {
    const char *path = lsp->root ? il_uri_to_path(arena, uri) : NULL;
    const char *file = path ? path_from(arena, lsp->root, path) : NULL;
    if (!file || !il_starts_with(file, "..")) return file;
    return path_from(arena, il_path_resolve(arena, IL_HERE, lsp->root),
                     il_path_resolve(arena, IL_HERE, path));
}

const char *il_lsp_uri(const il_lsp *lsp, il_arena *arena, const char *file) {
    const il_document *document = il_lsp_document(lsp, file);
    if (document) return document->uri;
    il_buf uri = il_buf_new(arena);
    il_buf_puts(&uri, "file://");
    for (const char *at =
             (il_starts_with(file, "..") ? il_path_resolve : il_path_join)(arena, lsp->root, file);
         *at; at++)
        il_buf_printf(&uri, isalnum((unsigned char)*at) || strchr("/-._~", *at) ? "%c" : "%%%02X",
                      (unsigned char)*at);
    return uri.text;
}

il_document *il_lsp_document(const il_lsp *lsp, const char *file) {
    for (size_t i = 0; i < lsp->documents.count; i++)
        if (il_equal(lsp->documents.items[i].path, file)) return &lsp->documents.items[i];
    return NULL;
}

/* As il_file_read_text would give it, but a lone CR ends a line too, as it does for the editor. */
static char *as_draft(const char *text) {
    char *draft = il_heap_alloc(strlen(text) + 1), *out = draft;
    for (text += il_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; *text; text++)
        if (*text != '\r' || text[1] != '\n') *out++ = (char)(*text == '\r' ? '\n' : *text);
    return draft;
}

void il_lsp_edit(il_lsp *lsp, const char *uri, const char *text, int64_t version) {
    il_arena *arena = il_arena_new();
    const char *file = il_lsp_file(lsp, arena, uri);
    if (file && !il_lsp_document(lsp, file))
        IL_PUSH(lsp->arena, lsp->documents,
                {il_strdup(lsp->arena, file), il_strdup(lsp->arena, uri)});
    il_document *document = file ? il_lsp_document(lsp, file) : NULL;
    il_arena_free(arena);
    if (!document) return;
    free(document->text);
    document->text = text ? as_draft(text) : NULL;
    document->version = version;
    lsp->is_outdated = true;
}

static int units_begun_by(char byte) {
    if ((byte & 0xC0) == 0x80) return 0;
    return (unsigned char)byte >= 0xF0 ? 2 : 1;
}

size_t il_position_offset(const char *text, const il_value *position) {
    const char *at = text;
    for (int64_t line = il_get_int(position, "line", 0); line > 0 && *at; line--) {
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
    for (int64_t left = il_get_int(position, "character", 0);
         *at && *at != '\n' && (left > 0 || !units_begun_by(*at)); at++)
        left -= units_begun_by(*at);
    return (size_t)(at - text);
}

static void put_position(il_value *position, const char *text, size_t offset) {
    int64_t line = 0, character = 0;
    for (size_t i = il_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0; i < offset && text[i]; i++) {
        line += text[i] == '\n';
        character = text[i] == '\n' ? 0 : character + units_begun_by(text[i]);
    }
    il_put_int(position, "line", line);
    il_put_int(position, "character", character);
}

il_value *il_range_of(il_arena *arena, const char *text, size_t start, size_t end) {
    il_value *range = il_object(arena);
    put_position(il_put_object(range, "start"), text, start);
    put_position(il_put_object(range, "end"), text, end);
    return range;
}
