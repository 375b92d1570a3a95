#include "cli/columns_text.h"

#include "base/map.h"
#include "cli/grid.h"
#include "ops/columns.h"

static const char *list_sources(il_arena *arena, const il_value *sources) {
    il_buf text = il_buf_new(arena);
    for (size_t i = 0; i < il_size(sources); i++) {
        const il_value *source = il_at(sources, i);
        il_buf_printf(&text, "%s%s%s", i ? ", " : "<- ", il_source_label(arena, source),
                      il_get_bool(source, "possible") ? "?" : "");
    }
    return text.text;
}

static void print_node(il_arena *arena, il_output *out, const il_value *node) {
    const il_value *columns = il_get(node, "columns"), *rows_from = il_get(node, "rows_from");
    const char *opaque = il_get_string(node, "opaque");
    il_print(out, IL_BOLD, "%s", il_get_string(node, "name"));
    if (opaque) il_print(out, IL_DIM, " (opaque: columns are not followed through %s)", opaque);
    il_print(out, IL_PLAIN, "\n");
    if (!il_size(columns) && !il_size(rows_from)) return;
    il_grid *grid = il_grid_new(arena);
    il_grid_column(grid, NULL, IL_LEFT);
    il_grid_column(grid, NULL, IL_LEFT);
    for (size_t i = 0; i < il_size(columns); i++) {
        il_grid_cell(grid, IL_CYAN, il_get_string(il_at(columns, i), "name"));
        il_grid_cell(grid, IL_PLAIN, list_sources(arena, il_get(il_at(columns, i), "sources")));
    }
    if (il_size(rows_from)) {
        il_grid_cell(grid, IL_DIM, "(rows)");
        il_grid_cell(grid, IL_PLAIN, list_sources(arena, rows_from));
    }
    il_grid_print(grid, out, 2);
}

void il_print_columns(il_arena *arena, il_output *out, const il_value *lineage) {
    const il_value *nodes = il_get(lineage, "nodes");
    const char *model = il_get_string(lineage, "model");
    for (size_t i = 0; i < il_size(nodes); i++) {
        if (model && !il_equal(model, il_get_string(il_at(nodes, i), "name"))) continue;
        if (i && !model) il_print(out, IL_PLAIN, "\n");
        print_node(arena, out, il_at(nodes, i));
    }
}

static const char *add_node(il_value *nodes, il_map *seen, const char *name) {
    if (!il_map_get(seen, name)) il_put_string(il_add_object(nodes), "name", name);
    il_map_put(seen, name, name);
    return name;
}

il_value *il_graph_of_columns(il_arena *arena, const il_value *lineage) {
    il_value *graph = il_object(arena);
    il_value *nodes = il_put_list(graph, "nodes"), *edges = il_put_list(graph, "edges");
    il_map seen = il_map_new(arena);
    const il_value *models = il_get(lineage, "nodes");
    for (size_t i = 0; i < il_size(models); i++) {
        const char *model = il_get_string(il_at(models, i), "name");
        const il_value *columns = il_get(il_at(models, i), "columns");
        for (size_t j = 0; j < il_size(columns); j++) {
            const il_value *column = il_at(columns, j), *sources = il_get(column, "sources");
            const char *name = il_format(arena, "%s.%s", model, il_get_string(column, "name"));
            add_node(nodes, &seen, name);
            for (size_t k = 0; k < il_size(sources); k++) {
                il_value *edge = il_add_object(edges);
                il_put_string(edge, "from",
                              add_node(nodes, &seen, il_source_label(arena, il_at(sources, k))));
                il_put_string(edge, "to", name);
            }
        }
    }
    return graph;
}
