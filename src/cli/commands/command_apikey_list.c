#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *keys) {
    static const il_grid_field fields[] = {
        {"Key", "name", IL_CELL_NAME},
        {"Scopes", "scopes"},
        {"Created (UTC)", "created_at", IL_CELL_TIME},
        {0},
    };
    if (!il_size(keys))
        il_print(cli->log, IL_PLAIN, "No keys: the API answers anyone on this machine.\n");
    il_print_objects(cli->out, keys, fields);
}

const il_command il_command_apikey_list = {
    .name = "apikey list",
    .topic = IL_TOPIC_SERVE,
    .examples = "interlace apikey list",
    .operation = "apikey_list",
    .render = render,
};
