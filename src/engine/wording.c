#include "engine/wording.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "plan/names.h"
#include <strings.h>

enum { MOST_DETAIL_LINES = 16 };

static size_t own_schema_length(const char *text) {
    static const char *const prefixes[] = {IL_OWN_SCHEMA_PREFIX "main.",
                                           "\"" IL_OWN_SCHEMA_PREFIX "main\".",
                                           "`" IL_OWN_SCHEMA_PREFIX "main`.", IL_OWN_SCHEMA_PREFIX};
    for (size_t i = 0; i < IL_COUNT(prefixes); i++)
        if (strncasecmp(text, prefixes[i], strlen(prefixes[i])) == 0) return strlen(prefixes[i]);
    return 0;
}

/* Of "__<fingerprint>" or "__<fingerprint>_<attempt>". */
static size_t fingerprint_length(const char *text) {
    if (!il_starts_with(text, "__") ||
        strspn(text + 2, "0123456789abcdefABCDEF") != IL_DIGEST_DIGITS)
        return 0;
    size_t length = 2 + IL_DIGEST_DIGITS;
    if (text[length] == '_' && isdigit((unsigned char)text[length + 1]))
        length += 1 + strspn(text + length + 1, "0123456789");
    return length;
}

static bool starts_snapshot(const char *text) {
    for (; *text && !isspace((unsigned char)*text); text++)
        if (fingerprint_length(text)) return true;
    return false;
}

const char *il_without_snapshots(il_arena *arena, const char *text) {
    il_buf out = il_buf_new(arena);
    while (*text) {
        size_t skipped = own_schema_length(text);
        if (!skipped || !starts_snapshot(text)) skipped = fingerprint_length(text);
        if (skipped)
            text += skipped;
        else
            il_buf_putc(&out, *text++);
    }
    return out.text;
}

il_status il_fail_with_lines(il_arena *arena, const char *text, il_error *err) {
    il_strings lines = il_split(arena, il_without_snapshots(arena, text), "\n"), detail = {0};
    il_error_set(err, IL_EENGINE, (il_location){0}, "%s", lines.count ? lines.items[0] : "failed");
    for (size_t i = 1; i < lines.count && detail.count <= MOST_DETAIL_LINES; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " \t");
        if (il_starts_with(line, "LINE ")) break; /* of SQL that the user did not write */
        if (*line) IL_PUSH(arena, detail, detail.count == MOST_DETAIL_LINES ? "..." : line);
    }
    if (detail.count) il_detail(err, "%s", il_join(arena, detail, "\n"));
    return IL_EENGINE;
}

void il_blame_character(const il_sql *sql, size_t characters, il_error *err) {
    size_t offset = 0;
    for (; characters && offset < sql->buf.length; characters--) do
            offset++;
        while ((sql->buf.text[offset] & 0xC0) == 0x80);
    il_sql_blame(sql, offset, err);
}

void il_blame_line(const il_sql *sql, int64_t line, int64_t characters, il_error *err) {
    const char *at = sql->buf.text;
    for (; at && line > 1; line--) at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL;
    if (!at) return;
    for (const char *before = sql->buf.text; before < at; before++)
        characters += (*before & 0xC0) != 0x80;
    il_blame_character(sql, (size_t)characters, err);
}

il_status il_apply_remedy(const il_remedy *remedies, size_t count, const char *text,
                          il_error *err) {
    for (size_t i = 0; i < count; i++) {
        if (!strstr(text, remedies[i].sign)) continue;
        err->status = remedies[i].status;
        return il_hint(err, "%s", remedies[i].hint);
    }
    return err->status;
}
