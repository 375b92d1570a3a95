#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *result) {
    const il_value *unchecked = il_get(result, "unchecked");
    int64_t valid = (int64_t)il_size(il_get(result, "valid"));
    int64_t invalid = (int64_t)il_size(il_get(result, "invalid"));
    for (size_t i = 0; i < il_size(unchecked); i++) {
        il_print(cli->out, IL_YELLOW, "unchecked");
        il_print(cli->out, IL_BOLD, " %s", il_get_string(il_at(unchecked, i), "model"));
        il_print(cli->out, IL_PLAIN, ": %s\n", il_get_string(il_at(unchecked, i), "reason"));
    }
    il_print(cli->out, invalid || !valid ? IL_PLAIN : IL_GREEN, "%s valid",
             il_counted(cli->arena, valid, "model"));
    if (invalid) il_print(cli->out, IL_RED, ", %s with errors", il_show_count(cli->arena, invalid));
    if (il_size(unchecked))
        il_print(cli->out, IL_PLAIN, ", %s unchecked",
                 il_show_count(cli->arena, (int64_t)il_size(unchecked)));
    il_print(cli->out, IL_PLAIN, ".\n");
}

const il_command il_command_validate = {
    .name = "validate",
    .topic = IL_TOPIC_BUILD,
    .description = "The engine binds each query against empty upstreams, so unknown columns, "
                   "functions and types show up at once. A Python model's columns come from its "
                   "contract or its last build. What cannot be known is listed as unchecked.",
    .examples = "interlace validate\n"
                "interlace validate -s state:modified+",
    .operation = "validate",
    .render = render,
};
