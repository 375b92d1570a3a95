#include "cli/command.h"
#include "cli/grid.h"

static void render(il_cli *cli, const il_value *result) {
    static const il_grid_field fields[] = {
        {"Model", "model", IL_CELL_NAME},
        {"Engine", "engine"},
        {"Table", "table"},
        {"Rows", "rows", IL_CELL_COUNT},
        {0},
    };
    const il_value *dropped = il_get(result, "dropped");
    const il_strings expired = il_get_strings(cli->arena, result, "expired");
    if (expired.count)
        il_print(cli->out, IL_PLAIN, "%s the expired %s %s.\n",
                 il_get_bool(result, "dry_run") ? "Would drop" : "Dropped",
                 expired.count > 1 ? "sandboxes" : "sandbox", il_join(cli->arena, expired, ", "));
    il_print_objects(cli->out, dropped, fields);
    il_print(cli->out, IL_PLAIN, "%s%s %s; %s kept.\n", il_size(dropped) ? "\n" : "",
             il_get_bool(result, "dry_run") ? "Would drop" : "Dropped",
             il_counted(cli->arena, (int64_t)il_size(dropped), "build"),
             il_show_count(cli->arena, il_get_int(result, "kept", 0)));
}

const il_command il_command_gc = {
    .name = "gc",
    .topic = IL_TOPIC_MANAGE,
    .description = "A rollback to a generation that needs a dropped build is refused afterwards.",
    .examples = "interlace gc --dry-run\n"
                "interlace gc --grace 24h",
    .operation = "gc",
    .render = render,
};
