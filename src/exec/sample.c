#include "exec/sample.h"

#include <string.h>

enum { SAMPLE_ROWS = 5, LONGEST_KEPT = 200, LONGEST_SHOWN = 40, COLUMNS_SHOWN = 10 };

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static const char *shortened(il_arena *arena, const char *text, size_t longest) {
    if (!text || strlen(text) <= longest) return text;
    while (longest && !starts_character(text[longest])) longest--;
    return il_format(arena, "%.*s...", (int)longest, text);
}

il_status il_sample_fetch(il_connection *connection, il_arena *arena, const il_sql *query,
                          il_value **sample, il_error *err) {
    il_rows rows = {0};
    IL_TRY(il_fetch(connection, arena,
                    il_sql_format(arena, query->dialect, "%Q LIMIT %d", query, SAMPLE_ROWS), &rows,
                    err));
    *sample = il_object(arena);
    il_put(*sample, "columns", il_string_list(arena, rows.names));
    il_value *list = il_put_list(*sample, "rows");
    for (size_t row = 0; row < rows.count; row++) {
        il_value *cells = il_add(list, il_list(arena));
        for (size_t column = 0; column < rows.names.count; column++)
            il_add_string(cells, shortened(arena, il_cell(&rows, row, column), LONGEST_KEPT));
    }
    return IL_OK;
}

/* Line 0 is the header. Control characters would break the table, or drive the terminal. */
static const char *shown_cell(il_arena *arena, const il_value *sample, size_t line, size_t column) {
    const il_value *cells =
        line ? il_at(il_get(sample, "rows"), line - 1) : il_get(sample, "columns");
    const char *text = il_text(il_at(cells, column));
    char *shown = il_strdup(arena, text ? shortened(arena, text, LONGEST_SHOWN) : "NULL");
    for (char *at = shown; *at; at++)
        if ((unsigned char)*at < ' ') *at = ' ';
    return shown;
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++) width += starts_character(*text);
    return width;
}

const char *il_sample_text(il_arena *arena, const il_value *sample, il_strings important) {
    const il_value *names = il_get(sample, "columns");
    size_t line_count = il_size(il_get(sample, "rows")) + 1, next_start = 0;
    il_buf *lines = IL_NEW_ARRAY(arena, il_buf, line_count);
    for (size_t line = 0; line < line_count; line++) lines[line] = il_buf_new(arena);
    for (size_t column = 0; column < il_size(names); column++) {
        if (column >= COLUMNS_SHOWN && !il_strings_have(important, il_text(il_at(names, column))))
            continue;
        size_t start = next_start;
        for (size_t line = 0; line < line_count; line++) {
            il_buf_printf(&lines[line], "%*s%s", (int)(start - width_of(lines[line].text)), "",
                          shown_cell(arena, sample, line, column));
            size_t end = width_of(lines[line].text) + 2;
            if (end > next_start) next_start = end;
        }
    }
    il_strings texts = {0};
    for (size_t line = 0; line < line_count; line++) IL_PUSH(arena, texts, lines[line].text);
    return il_join(arena, texts, "\n");
}
