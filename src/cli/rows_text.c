#include "cli/rows_text.h"

#include <string.h>

#include "cli/grid.h"

static const il_option format = {"format", IL_OPTION_TEXT, "How to print it (default: table)",
                                 "table|csv|json", 'f'};
static const il_option verbatim = {
    "verbatim", IL_OPTION_FLAG,
    "In CSV, put no apostrophe before text that a spreadsheet would take for a formula"};

const il_option *const il_row_options[] = {&format, &verbatim, NULL};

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
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        il_buf_add(csv, text, (size_t)(quote + 1 - text));
        il_buf_putc(csv, '"');
    }
    il_buf_puts(csv, text);
    if (quoted) il_buf_putc(csv, '"');
    return guard;
}

static void add_csv_line(il_cli *cli, il_buf *csv, const il_value *fields, bool guarded) {
    for (size_t i = 0; i < il_size(fields); i++) {
        if (i) il_buf_putc(csv, ',');
        cli->csv.guards += add_csv_field(csv, il_at(fields, i), guarded);
    }
    il_buf_putc(csv, '\n');
}

/* Returns whether anybody is still reading. */
static bool print_csv(void *context, const il_value *part) {
    il_cli *cli = context;
    const il_value *rows = il_get(part, "rows");
    const bool guarded = !il_get_bool(cli->flags, "verbatim");
    il_buf csv = il_buf_new(il_arena_new());
    if (!cli->csv.has_header) add_csv_line(cli, &csv, il_get(part, "columns"), guarded);
    cli->csv.has_header = true;
    for (size_t row = 0; row < il_size(rows); row++)
        add_csv_line(cli, &csv, il_at(rows, row), guarded);
    cli->csv.rows += (int64_t)il_size(rows);
    il_print_data(cli->out, csv.text);
    il_output_flush(cli->out);
    il_arena_free(csv.arena);
    return !cli->out->failure;
}

static bool prints_csv(const il_cli *cli) {
    return il_equal(il_get_string(cli->flags, "format"), "csv");
}

il_status il_perform_for_rows(il_cli *cli, il_error *err) {
    IL_TRY(il_cli_choose_format(cli, &format, err));
    const bool exports = !il_equal(il_get_string(cli->flags, "format"), "table");
    if (exports && !il_get(cli->request, "limit")) il_put_int(cli->request, "limit", 0);
    if (prints_csv(cli)) cli->take_part = print_csv;
    return il_cli_perform(cli, cli->command->operation, err);
}

void il_render_rows(il_cli *cli, const il_value *result) {
    const bool csv = prints_csv(cli);
    if (csv)
        print_csv(cli, result);
    else
        il_print_rows(cli->out, result, 0);
    if (cli->csv.guards)
        il_print(cli->log, IL_PLAIN,
                 "note: %s got an apostrophe in front, so that a spreadsheet runs no formula; "
                 "--verbatim leaves text as it is\n",
                 il_counted(cli->arena, cli->csv.guards, "value"));
    const char *count = il_counted(
        cli->arena, csv ? cli->csv.rows : (int64_t)il_size(il_get(result, "rows")), "row");
    if (il_get_bool(result, "truncated"))
        il_print_lines(cli->log, IL_YELLOW, "",
                       il_format(cli->arena, "(the first %s of more; see --limit)", count));
    else if (!csv)
        il_print_lines(cli->log, IL_DIM, "", il_format(cli->arena, "(%s)", count));
}
