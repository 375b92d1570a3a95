#include "ops/origins.h"

typedef struct trail {
    const il_column_graph *graph;
    il_value *origins, *opaque;
    il_map seen;
} trail;

static bool is_new(trail *self, const char *key) {
    if (il_map_get(&self->seen, key)) return false;
    il_map_put(&self->seen, key, key);
    return true;
}

static void add_origin(trail *self, const char *table, const char *column, const char *into,
                       bool possible) {
    if (!is_new(self, il_format(self->graph->arena, "%s\n%s", table, column))) return;
    il_value *origin = il_add_object(self->origins);
    il_put_string(origin, il_map_get(&self->graph->tables, table) ? "model" : "table", table);
    il_put_string(origin, "column", column);
    il_put_string(origin, "into", into);
    il_put_bool(origin, "possible", possible);
}

static void step_back(trail *self, const il_model *model, const char *column, bool possible) {
    const il_column_graph *graph = self->graph;
    const il_lineage *lineage = &graph->lineages[model->index];
    if (lineage->opaque && model->upstreams.count && is_new(self, model->name))
        il_add_string(self->opaque, model->name);
    if (lineage->opaque || model->language == IL_LANGUAGE_SEED || il_is_source_table(model)) return;
    const il_flow *flow = il_rowset_flow(graph->arena, lineage->output, column);
    const char *into = il_format(graph->arena, "%s.%s", model->name, column);
    for (size_t i = 0; flow && i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const il_rowset *table = il_map_get(&graph->tables, origin->table);
        const bool is_guess = possible || origin->possible;
        if (table && il_equal(origin->column, IL_EVERY_COLUMN))
            for (size_t j = 0; j < table->columns.count; j++)
                add_origin(self, origin->table, table->columns.items[j]->name, into, is_guess);
        else /* a star over columns that are not listed passes each on under its own name */
            add_origin(self, origin->table, origin->column ? origin->column : column, into,
                       is_guess);
    }
}

void il_describe_origins(const il_column_graph *graph, const il_model *model, const char *column,
                         bool at_any_distance, il_value *result) {
    trail self = {graph, il_put_list(result, "origins"), .seen = il_map_new(graph->arena)};
    self.opaque = il_put_list(result, "opaque_origins");
    if (model) step_back(&self, model, column, false);
    for (size_t i = 0; at_any_distance && i < il_size(self.origins); i++) {
        const il_value *origin = il_at(self.origins, i);
        const char *name = il_get_string(origin, "model");
        if (name)
            step_back(&self, il_project_model(graph->project, name),
                      il_get_string(origin, "column"), il_get_bool(origin, "possible"));
    }
}
