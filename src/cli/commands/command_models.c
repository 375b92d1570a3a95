#include "base/map.h"
#include "cli/command.h"
#include "cli/grid.h"

static void print_property(il_cli *cli, il_grid *grid, const il_value *model, const char *key) {
    const char *text = il_join(cli->arena, il_get_strings(cli->arena, model, key), ", ");
    if (!*text) return;
    il_grid_cell(grid, IL_DIM, key);
    il_grid_cell(grid, IL_PLAIN, text);
}

/* Those of its contract, and then those that only inherit a description. */
static const il_value *described_columns(il_arena *arena, const il_value *model) {
    il_value *columns = il_value_copy(arena, il_get(model, "columns"));
    const il_value *texts = il_get(model, "column_descriptions");
    il_map listed = il_map_new(arena);
    for (size_t i = 0; i < il_size(columns); i++)
        il_map_put(&listed, il_get_string(il_at(columns, i), "name"), il_at(columns, i));
    for (size_t i = 0; i < il_size(texts); i++) {
        const char *name = texts->members.items[i].key;
        il_value *column = il_map_get(&listed, name);
        if (!column) il_put_string(column = il_add_object(columns), "name", name);
        il_put(column, "description", il_at(texts, i));
    }
    return columns;
}

static void render_one(il_cli *cli, const il_value *model) {
    static const char *const keys[] = {
        "file",       "language",   "output",  "strategy",    "key",     "time_column",
        "cursor",     "target",     "path",    "engine",      "owner",   "tags",
        "changed_by", "depends_on", "read_by", "fingerprint", "covered", "missing"};
    static const il_grid_field columns[] = {
        {"Column", "name", IL_CELL_NAME}, {"Type", "type"}, {"Description", "description"}, {0}};
    static const il_grid_field checks[] = {
        {"Check", "name", IL_CELL_NAME}, {"Type", "type"}, {"Severity", "severity"}, {0}};
    const char *description = il_get_string(model, "description");
    const char *source = il_get_string(model, "source");
    il_print_lines(cli->out, IL_BOLD, "", il_get_string(model, "name"));
    if (description) il_print_lines(cli->out, IL_PLAIN, "", description);
    il_print(cli->out, IL_PLAIN, "\n");

    il_grid *grid = il_grid_new(cli->arena);
    il_grid_column(grid, NULL, IL_LEFT);
    il_grid_column(grid, NULL, IL_LEFT);
    for (size_t i = 0; i < IL_COUNT(keys); i++) print_property(cli, grid, model, keys[i]);
    const il_value *schedule = il_get(model, "schedule");
    if (il_size(schedule)) {
        il_grid_cell(grid, IL_DIM, il_get_string(schedule, "kind"));
        il_grid_cell(grid, IL_PLAIN, il_get_string(schedule, "expression"));
    }
    il_grid_print(grid, cli->out, 0);

    const il_value *described = described_columns(cli->arena, model);
    if (il_size(described)) il_print(cli->out, IL_PLAIN, "\n");
    il_print_objects(cli->out, described, columns);
    if (il_size(il_get(model, "checks"))) il_print(cli->out, IL_PLAIN, "\n");
    il_print_objects(cli->out, il_get(model, "checks"), checks);
    if (!source) return;
    il_print(cli->out, IL_PLAIN, "\n");
    il_print_lines(cli->out, IL_PLAIN, "  ", source);
}

static void render(il_cli *cli, const il_value *result) {
    static const il_grid_field fields[] = {
        {"Model", "name", IL_CELL_NAME},
        {"Language", "language"},
        {"Output", "output"},
        {"Strategy", "strategy"},
        {"Engine", "engine"},
        {"Tags", "tags"},
        {"Depends on", "depends_on"},
        {0},
    };
    if (result->kind == IL_OBJECT)
        render_one(cli, result);
    else if (il_size(result))
        il_print_objects(cli->out, result, fields);
    else
        il_print(cli->log, IL_PLAIN, "No models.\n");
    for (size_t i = 0; result->kind == IL_LIST && i < il_size(result); i++)
        if (il_get(il_at(result, i), "missing"))
            il_print(cli->out, IL_YELLOW, "%s is missing windows: %s\n",
                     il_get_string(il_at(result, i), "name"),
                     il_get_string(il_at(result, i), "missing"));
}

const il_command il_command_models = {
    .name = "models",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace models\n"
                "interlace models -s tag:finance --json\n"
                "interlace models orders",
    .operation = "models",
    .argument = "model",
    .render = render,
};
