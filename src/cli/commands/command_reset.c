#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    il_print(cli->out, IL_PLAIN, "Dropped %s and %s. `interlace apply` builds afresh.\n",
             il_counted(cli->arena, il_get_int(result, "views", 0), "view"),
             il_counted(cli->arena, il_get_int(result, "tables", 0), "table"));
}

const il_command il_command_reset = {
    .name = "reset",
    .topic = IL_TOPIC_MANAGE,
    .description = "Tables and files that models deliver to are left as they are, and so is "
                   "anything that Interlace did not create.",
    .examples = "interlace reset --yes",
    .operation = "reset",
    .render = render,
};
