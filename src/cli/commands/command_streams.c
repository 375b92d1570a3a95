#include "base/json.h"
#include "cli/command.h"
#include "cli/grid.h"

static void print_streams(il_cli *cli, const il_value *streams) {
    static const il_grid_field fields[] = {
        {"Stream", "name", IL_CELL_NAME},
        {"Drift", "on_schema_drift"},
        {"Events", "head", IL_CELL_COUNT},
        {"Pending", "pending", IL_CELL_COUNT},
        {"Quarantined", "quarantined", IL_CELL_COUNT},
        {"Last event (UTC)", "last_event_at", IL_CELL_TIME},
        {"Read by", "read_by"},
        {0},
    };
    il_print_objects(cli->out, streams, fields);
}

static void render_one(il_cli *cli, const il_value *stream) {
    il_value *alone = il_list(cli->arena);
    il_add(alone, il_value_copy(cli->arena, stream));
    print_streams(cli, alone);
    il_print(cli->out, IL_PLAIN, "\nSchema: %s\n", il_json(cli->arena, il_get(stream, "schema")));
    const il_value *recent = il_get(stream, "recent");
    if (il_size(recent)) il_print(cli->out, IL_PLAIN, "\nLatest events:\n");
    for (size_t i = 0; i < il_size(recent); i++)
        il_print(cli->out, IL_PLAIN, "  %s\n", il_json(cli->arena, il_at(recent, i)));
}

static void render(il_cli *cli, const il_value *result) {
    if (result->kind == IL_OBJECT)
        render_one(cli, result);
    else if (il_size(result))
        print_streams(cli, result);
    else
        il_print(cli->log, IL_PLAIN,
                 "No streams. Declare one with @stream, or under streams: in interlace.yaml.\n");
}

const il_command il_command_streams = {
    .name = "streams",
    .topic = IL_TOPIC_SERVE,
    .description = "Pending events are safe in the stream log, and not yet in the warehouse.",
    .examples = "interlace streams\n"
                "interlace streams clicks",
    .operation = "streams",
    .argument = "name",
    .render = render,
};
