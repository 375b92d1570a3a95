#include "cli/command.h"

static void render(il_cli *cli, const il_value *lines) {
    for (size_t i = 0; i < il_size(lines); i++) {
        const il_value *line = il_at(lines, i);
        il_print(cli->out, IL_DIM, "%.19sZ ", il_get_string(line, "time"));
        il_print(cli->out, IL_BOLD, "%s", il_get_string(line, "model"));
        il_print(cli->out, IL_PLAIN, "  %s\n", il_get_string(line, "text"));
    }
    if (!il_size(lines)) il_print(cli->log, IL_PLAIN, "No lines are kept for it.\n");
}

const il_command il_command_logs = {
    .name = "logs",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace logs 12\n"
                "interlace logs 12 tickets",
    .operation = "logs",
    .argument = "id",
    .second_argument = "model",
    .render = render,
};
