#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    il_print(cli->out, IL_GREEN, "Moved");
    il_print(cli->out, IL_PLAIN, " %s and %s to state_url. The old file is kept as %s.\n",
             il_counted(cli->arena, il_get_int(result, "environments", 0), "environment"),
             il_counted(cli->arena, il_get_int(result, "builds", 0), "build"),
             il_get_string(result, "kept"));
}

const il_command il_command_state_move = {
    .name = "state move",
    .topic = IL_TOPIC_MANAGE,
    .description = "Add state_url to interlace.yaml first. Environments, their history, runs and "
                   "API keys all move, and nothing is rebuilt.",
    .examples = "interlace state move",
    .operation = "state_move",
    .render = render,
};
