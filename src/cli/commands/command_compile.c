#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    il_print_data(cli->out, il_format(cli->arena, "%s\n", il_get_string(result, "sql")));
}

const il_command il_command_compile = {
    .name = "compile",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace compile orders\n"
                "interlace compile orders -e dev",
    .operation = "compile",
    .argument = "model",
    .render = render,
};
