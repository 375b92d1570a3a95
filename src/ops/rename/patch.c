#include "ops/rename/patch.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "plan/diff.h"
#include "project/config.h"

#define BOM "\xEF\xBB\xBF"

il_patched_file *il_patch_file(il_patch *patch, const char *path) {
    il_patched_file *file = il_map_get(&patch->by_path, path);
    if (file) return file;
    file = IL_NEW(patch->arena, il_patched_file);
    const char *draft = patch->drafts ? il_map_get(patch->drafts, path) : NULL;
    *file = (il_patched_file){path, path, draft ? draft : "",
                              !draft && !il_path_exists(patch->root, path)};
    char *bytes = NULL;
    size_t length = 0;
    if (!draft && !file->is_new &&
        il_file_read(patch->arena, patch->root, path, IL_MAX_FILE_BYTES, &bytes, &length,
                     &patch->unreadable) == IL_OK)
        file->text = bytes;
    il_map_put(&patch->by_path, path, file);
    IL_PUSH(patch->arena, patch->files, file);
    return file;
}

size_t il_patch_offset(const il_patched_file *file, il_location location) {
    const char *at = file->text + (il_starts_with(file->text, BOM) ? strlen(BOM) : 0);
    for (int line = 1; line < location.line && *at; line++) {
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
    for (int column = 1; column < location.column && *at; column++) do
            at++;
        while ((*at & 0xC0) == 0x80);
    return (size_t)(at - file->text);
}

void il_patch_edit(il_patch *patch, il_patched_file *file, size_t start, size_t end,
                   const char *text) {
    size_t at = file->edits.count;
    for (size_t i = 0; i < at; i++)
        if (file->edits.items[i].start == start && file->edits.items[i].end == end &&
            (start < end || il_equal(file->edits.items[i].text, text)))
            return;
    IL_PUSH(patch->arena, file->edits, {0});
    il_text_edit *edits = file->edits.items;
    for (; at && (edits[at - 1].start > start || edits[at - 1].end > end); at--)
        edits[at] = edits[at - 1];
    edits[at] = (il_text_edit){start, end, text};
}

static il_buf edited(il_arena *arena, const il_patched_file *file) {
    const bool has_returns = strstr(file->text, "\r\n");
    il_buf text = il_buf_new(arena);
    size_t copied = 0;
    for (size_t i = 0; i < file->edits.count; i++) {
        const il_text_edit *edit = &file->edits.items[i];
        if (edit->start > copied) il_buf_add(&text, file->text + copied, edit->start - copied);
        for (const char *at = edit->text; *at; at++) {
            if (*at == '\n' && has_returns) il_buf_putc(&text, '\r');
            il_buf_putc(&text, *at);
        }
        if (edit->end > copied) copied = edit->end;
    }
    il_buf_puts(&text, file->text + copied);
    return text;
}

static bool moves(const il_patched_file *file) { return !il_equal(file->path, file->new_path); }

void il_patch_describe(const il_patch *patch, il_value *result) {
    il_value *files = il_put_list(result, "files");
    il_buf text = il_buf_new(patch->arena);
    for (size_t i = 0; i < patch->files.count; i++) {
        const il_patched_file *file = patch->files.items[i];
        if (!file->edits.count && !moves(file)) continue;
        il_value *described = il_add_object(files);
        il_put_string(described, "path", file->path);
        il_put_string(described, "new_path", file->new_path);
        il_put_bool(described, "is_new", file->is_new);
        il_value *edits = il_put_list(described, "edits");
        for (size_t j = 0; j < file->edits.count; j++) {
            il_value *edit = il_add_object(edits);
            il_put_int(edit, "start", (int64_t)file->edits.items[j].start);
            il_put_int(edit, "end", (int64_t)file->edits.items[j].end);
            il_put_string(edit, "text", file->edits.items[j].text);
        }
        il_buf_printf(&text, "diff --git a/%s b/%s\n", file->path, file->new_path);
        if (moves(file))
            il_buf_printf(&text, "rename from %s\nrename to %s\n", file->path, file->new_path);
        const char *hunks = il_text_diff(patch->arena, file->text, edited(patch->arena, file).text);
        if (hunks)
            il_buf_printf(&text, "--- %s%s\n+++ b/%s\n%s", file->is_new ? "/dev/null" : "a/",
                          file->is_new ? "" : file->path, file->new_path, hunks);
    }
    il_put_string(result, "patch", text.text);
}

static const char *reach(const il_patch *patch, const char *path) {
    return il_path_join(patch->arena, patch->root, path);
}

il_status il_patch_check(il_patch *patch, il_error *err) {
    IL_TRY(il_error_append(err, &patch->unreadable));
    for (size_t i = 0; i < patch->files.count; i++) {
        const il_patched_file *file = patch->files.items[i];
        if (moves(file) && il_path_exists(patch->root, file->new_path))
            return il_fail(err, IL_EREFUSED, "%s is in the way of %s", file->new_path, file->path);
        if (file->edits.count && il_path_exists(patch->root, file->path) &&
            access(reach(patch, file->path), W_OK) != 0)
            return il_fail_errno(err, "write", file->path);
    }
    return IL_OK;
}

/* Through a link, and with the permissions that the file has. */
static il_status rewrite(const il_patch *patch, const char *path, const char *text, il_error *err) {
    const char *real = il_path_resolve(patch->arena, patch->root, path);
    struct stat facts;
    const bool exists = stat(real, &facts) == 0;
    IL_TRY(il_file_write(real, text, strlen(text), err));
    if (exists) (void)chmod(real, facts.st_mode);
    return IL_OK;
}

static void undo_first(const il_patch *patch, size_t count) {
    il_error ignored = {0};
    while (count--) {
        const il_patched_file *file = patch->files.items[count];
        if (moves(file)) (void)rename(reach(patch, file->new_path), reach(patch, file->path));
        if (file->edits.count && file->is_new) unlink(reach(patch, file->path));
        if (file->edits.count && !file->is_new) rewrite(patch, file->path, file->text, &ignored);
    }
    il_error_clear(&ignored);
}

void il_patch_undo(const il_patch *patch) { undo_first(patch, patch->files.count); }

il_status il_patch_apply(const il_patch *patch, il_error *err) {
    for (size_t i = 0; i < patch->files.count; i++) {
        const il_patched_file *file = patch->files.items[i];
        il_status status = file->edits.count
                               ? rewrite(patch, file->path, edited(patch->arena, file).text, err)
                               : IL_OK;
        if (status == IL_OK && moves(file) &&
            rename(reach(patch, file->path), reach(patch, file->new_path)) != 0)
            status = il_fail_errno(err, "move", file->path);
        if (status == IL_OK) continue;
        undo_first(patch, i + 1);
        return status;
    }
    return IL_OK;
}
