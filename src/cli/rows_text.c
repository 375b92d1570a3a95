#include "cli/rows_text.h"

#include <string.h>

#include "cli/grid.h"

static const il_option format = {"format", IL_OPTION_TEXT, "How to print it (default: table)",
                                 "table|csv|json", 'f'};
static const il_option verbatim = {
    "verbatim", IL_OPTION_FLAG,
    "In CSV, put no apostrophe before text that a spreadsheet would take for a formula"};

const il_option *const il_row_options[] = {&format, &verbatim, NULL};

il_status il_perform_for_rows(il_cli *cli, il_error *err) {
    IL_TRY(il_cli_choose_format(cli, &format, err));
    const bool exports = !il_equal(il_get_string(cli->flags, "format"), "table");
    if (exports && !il_get(cli->request, "limit")) il_put_int(cli->request, "limit", 0);
    return il_cli_perform(cli, cli->command->operation, err);
}

static bool looks_like_formula(const char *text) {
    if (!*text || !strchr("=+-@\t\r", *text)) return false;
    return !strchr("+-", *text) || text[1 + strspn(text + 1, "0123456789.")];
}

/* NULL is an empty field, and empty text is "". Returns whether it added an apostrophe. */
static bool add_csv_field(il_buf *csv, const il_value *value, bool guarded) {
    const char *text = il_text(value);
    if (!text) return false;
    bool guard = guarded && value->kind == IL_STRING && looks_like_formula(text);
    bool quoted = !*text || strpbrk(text, "\",\r\n");
    if (quoted) il_buf_putc(csv, '"');
    if (guard) il_buf_putc(csv, '\'');
    for (; *text; text++) il_buf_add(csv, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
    if (quoted) il_buf_putc(csv, '"');
    return guard;
}

static void print_csv(il_cli *cli, const il_value *result) {
    const il_value *rows = il_get(result, "rows");
    bool guarded = !il_get_bool(cli->flags, "verbatim");
    int64_t guards = 0;
    il_buf line = il_buf_new(cli->arena);
    for (size_t row = 0; row <= il_size(rows); row++) {
        const il_value *fields = row ? il_at(rows, row - 1) : il_get(result, "columns");
        line.length = 0;
        for (size_t i = 0; i < il_size(fields); i++) {
            if (i) il_buf_putc(&line, ',');
            guards += add_csv_field(&line, il_at(fields, i), guarded);
        }
        il_buf_putc(&line, '\n');
        il_print_data(cli->out, line.text);
    }
    if (guards)
        il_print(cli->log, IL_PLAIN,
                 "note: %s got an apostrophe in front, so that a spreadsheet runs no formula; "
                 "--verbatim leaves text as it is\n",
                 il_counted(cli->arena, guards, "value"));
}

void il_render_rows(il_cli *cli, const il_value *result) {
    const char *count = il_counted(cli->arena, (int64_t)il_size(il_get(result, "rows")), "row");
    bool csv = il_equal(il_get_string(cli->flags, "format"), "csv");
    if (csv)
        print_csv(cli, result);
    else
        il_print_rows(cli->out, result, 0);
    if (il_get_bool(result, "truncated"))
        il_print_lines(cli->log, IL_YELLOW, "",
                       il_format(cli->arena, "(the first %s of more; see --limit)", count));
    else if (!csv)
        il_print_lines(cli->log, IL_DIM, "", il_format(cli->arena, "(%s)", count));
}
