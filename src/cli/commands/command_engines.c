#include "cli/command.h"
#include "cli/grid.h"

static il_status run(il_cli *cli, il_error *err) {
    il_put_bool(cli->request, "connect", true);
    return il_cli_perform(cli, "engines", err);
}

static void render(il_cli *cli, const il_value *engines) {
    static const il_grid_field fields[] = {
        {"Engine", "name", IL_CELL_NAME},     {"Type", "type"},       {"Database", "database"},
        {"Status", "status", IL_CELL_STATUS}, {"Version", "version"}, {0},
    };
    il_print_objects(cli->out, engines, fields);
}

const il_command il_command_engines = {
    .name = "engines",
    .topic = IL_TOPIC_MANAGE,
    .summary = "List the engines, and test each connection",
    .description = "It fails if any engine does not answer. Passwords and tokens are masked.",
    .examples = "interlace engines",
    .run = run,
    .render = render,
};
