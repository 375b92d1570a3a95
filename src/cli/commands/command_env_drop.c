#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    il_print(cli->out, IL_GREEN, "Dropped");
    il_print(cli->out, IL_PLAIN, " %s and its %s. `interlace gc` frees tables that nothing uses.\n",
             il_get_string(result, "environment"),
             il_counted(cli->arena, il_get_int(result, "views", 0), "view"));
}

const il_command il_command_env_drop = {
    .name = "env drop",
    .topic = IL_TOPIC_MANAGE,
    .examples = "interlace env drop dev\n"
                "interlace env drop prod --force",
    .operation = "env_drop",
    .argument = "name",
    .render = render,
};
