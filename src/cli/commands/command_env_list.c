#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *environments) {
    static const il_grid_field fields[] = {
        {"Environment", "name", IL_CELL_NAME},
        {"Generation", "generation", IL_CELL_NUMBER},
        {"Views", "views"},
        {"Models", "models", IL_CELL_COUNT},
        {"Drift", "drift", IL_CELL_COUNT},
        {"Behind", "behind", IL_CELL_COUNT},
        {"Published (UTC)", "published_at", IL_CELL_TIME},
        {0},
    };
    if (!il_size(environments))
        il_print(cli->log, IL_PLAIN, "No environments yet. `interlace apply` publishes one.\n");
    il_print_objects(cli->out, environments, fields);
}

const il_command il_command_env_list = {
    .name = "env list",
    .topic = IL_TOPIC_MANAGE,
    .description = "Drift counts the models whose definitions differ from the project's. Behind "
                   "counts those whose inputs have newer data.",
    .examples = "interlace env list",
    .operation = "env_list",
    .render = render,
};
