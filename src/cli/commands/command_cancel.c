#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    bool ended = il_equal(il_get_string(result, "status"), "cancelled");
    il_print(cli->out, IL_PLAIN, "Run %s is %s.\n", il_get_string(result, "id"),
             ended ? "cancelled" : "being interrupted");
}

const il_command il_command_cancel = {
    .name = "cancel",
    .topic = IL_TOPIC_SERVE,
    .examples = "interlace cancel 12",
    .operation = "cancel",
    .argument = "id",
    .render = render,
};
