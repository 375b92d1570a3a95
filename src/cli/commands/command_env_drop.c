#include "cli/command.h"

static void render(il_cli *cli, const il_value *result) {
    const il_strings names = il_get_strings(cli->arena, result, "dropped");
    if (il_get(result, "dropped") && !names.count) {
        il_print(cli->out, IL_PLAIN, "Nothing to drop.\n");
        return;
    }
    il_print(cli->out, IL_GREEN, "Dropped");
    il_print(cli->out, IL_PLAIN, " %s and %s %s. `interlace gc` frees tables that nothing uses.\n",
             names.count > 1 ? il_join(cli->arena, names, ", ")
                             : il_get_string(result, "environment"),
             names.count > 1 ? "their" : "its",
             il_counted(cli->arena, il_get_int(result, "views", 0), "view"));
}

const il_command il_command_env_drop = {
    .name = "env drop",
    .topic = IL_TOPIC_MANAGE,
    .examples = "interlace env drop dev\n"
                "interlace env drop 'pr_*' --if-exists\n"
                "interlace env drop prod --force",
    .operation = "env_drop",
    .argument = "name",
    .render = render,
};
