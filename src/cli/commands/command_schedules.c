#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *schedules) {
    static const il_grid_field fields[] = {
        {"Model", "model", IL_CELL_NAME},
        {"Kind", "kind"},
        {"Schedule", "expression"},
        {"Zone", "timezone"},
        {"Last (UTC)", "last_fired", IL_CELL_TIME},
        {"Next (UTC)", "next_fire", IL_CELL_TIME},
        {0},
    };
    if (il_size(schedules))
        il_print_objects(cli->out, schedules, fields);
    else
        il_print(cli->log, IL_PLAIN,
                 "No published model has a schedule. Give one the key schedule, and apply.\n");
}

const il_command il_command_schedules = {
    .name = "schedules",
    .topic = IL_TOPIC_SERVE,
    .description = "They fire only while `interlace serve` or `interlace scheduler` runs.",
    .examples = "interlace schedules",
    .operation = "schedules",
    .render = render,
};
