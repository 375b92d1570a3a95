#include "cli/command.h"
#include "cli/input.h"
#include "cli/rows_text.h"

static il_status run(il_cli *cli, il_error *err) {
    if (il_equal(il_get_string(cli->request, "sql"), "-")) {
        const char *sql = NULL;
        IL_TRY(il_input_read(cli, &sql, err));
        il_replace(cli->request, "sql", il_string(cli->arena, sql));
    }
    return il_perform_for_rows(cli, err);
}

const il_command il_command_query = {
    .name = "query",
    .topic = IL_TOPIC_INSPECT,
    .description = "A model's name means its view in the environment, so the same query works "
                   "with any --env. It may use macros and var(). A table shows 100 rows unless "
                   "--limit says otherwise; CSV and "
                   "JSON have them all. Give - to read the query from standard input.",
    .examples = "interlace query \"SELECT * FROM orders\"\n"
                "interlace query -e dev \"SELECT count(*) FROM orders\"\n"
                "interlace query -f csv - < report.sql > report.csv",
    .operation = "query",
    .options = il_row_options,
    .argument = "sql",
    .run = run,
    .render = il_render_rows,
};
