#include "cli/rows_text.h"

static void render(il_cli *cli, const il_value *result) {
    if (il_get_bool(result, "refused"))
        il_print(cli->log, IL_DIM, "These rows are from a build that was refused.\n");
    il_output_flush(cli->log);
    il_render_rows(cli, result);
}

const il_command il_command_checks_show = {
    .name = "checks show",
    .topic = IL_TOPIC_INSPECT,
    .description = "After a check has refused a build, these are that build's rows, until the "
                   "model is next deployed. Otherwise they are the published ones.",
    .examples = "interlace checks show orders not_null_id\n"
                "interlace checks show orders unique_id -f csv > duplicates.csv",
    .operation = "checks_show",
    .options = il_row_options,
    .argument = "model",
    .second_argument = "check",
    .run = il_perform_for_rows,
    .render = render,
};
