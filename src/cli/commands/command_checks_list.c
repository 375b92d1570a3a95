#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *checks) {
    static const il_grid_field fields[] = {
        {"Model", "model", IL_CELL_NAME},
        {"Check", "name"},
        {"Severity", "severity"},
        {"Last result", "status", IL_CELL_STATUS},
        {"Failures", "failures", IL_CELL_COUNT},
        {"Checked (UTC)", "checked_at", IL_CELL_TIME},
        {0},
    };
    if (!il_size(checks)) il_print(cli->log, IL_PLAIN, "No checks are defined.\n");
    il_print_objects(cli->out, checks, fields);
}

const il_command il_command_checks_list = {
    .name = "checks list",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace checks list\n"
                "interlace checks list -e dev -s orders",
    .operation = "checks_list",
    .render = render,
};
