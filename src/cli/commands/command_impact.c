#include "cli/command.h"
#include "cli/grid.h"
#include "ops/columns.h"

static void print_table(il_output *out, const char *heading, const il_value *list) {
    static const il_grid_field fields[] = {
        {"Model", "model", IL_CELL_NAME}, {"Column", "column"}, {"Via", "via"}, {0}};
    if (!il_size(list)) return;
    il_print(out, IL_PLAIN, "\n%s:\n", heading);
    il_print_objects(out, list, fields);
}

static void print_names(il_cli *cli, const char *heading, const il_value *impact, const char *key) {
    const il_strings names = il_get_strings(cli->arena, impact, key);
    if (!names.count) return;
    il_print(cli->out, IL_PLAIN, "\n%s:\n", heading);
    for (size_t i = 0; i < names.count; i++) il_print(cli->out, IL_CYAN, "  %s\n", names.items[i]);
}

static void print_origins(il_cli *cli, const il_value *origins) {
    if (il_size(origins)) il_print(cli->out, IL_PLAIN, "\nColumns that it is made from:\n");
    for (size_t i = 0; i < il_size(origins); i++)
        il_print(cli->out, IL_CYAN, "  %s%s\n", il_source_label(cli->arena, il_at(origins, i)),
                 il_get_bool(il_at(origins, i), "possible") ? " (possibly)" : "");
}

static void render(il_cli *cli, const il_value *impact) {
    size_t found = 0;
    for (size_t i = 0; i < il_size(impact); i++) found += il_size(il_at(impact, i));
    const char *source = il_get_string(impact, "source");
    if (!found) {
        il_print(cli->out, IL_PLAIN, "No model reads %s.\n", source);
        return;
    }
    il_print(cli->out, IL_BOLD, "%s\n", source);
    print_origins(cli, il_get(impact, "origins"));
    print_names(cli, "Models that may make it from anything they read (opaque)", impact,
                "opaque_origins");
    print_table(cli->out, "Columns made from it", il_get(impact, "impacted"));
    print_table(cli->out, "Models whose rows it decides, and so those of their readers",
                il_get(impact, "row_consumers"));
    print_names(cli, "Models that name it to no effect", impact, "other_consumers");
    print_names(cli, "Models that may use it in any way (opaque)", impact, "opaque_consumers");
}

const il_command il_command_impact = {
    .name = "impact",
    .topic = IL_TOPIC_INSPECT,
    .examples = "interlace impact orders.amount\n"
                "interlace impact raw.orders.status --json",
    .operation = "impact",
    .argument = "source",
    .render = render,
};
