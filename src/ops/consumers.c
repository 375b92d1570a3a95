#include "ops/consumers.h"

/* The columns of one model that derive from the source. */
typedef struct reached {
    il_strings names;
    il_map by_name;
} reached;

typedef struct spread {
    const il_column_graph *graph;
    il_map by_model;   /* reached */
    const char *table; /* the source's, if that is no model */
    il_value *impacted, *row_consumers, *other_consumers, *opaque_consumers;
} spread;

static bool mark(spread *state, const char *table, const char *column) {
    il_arena *arena = state->graph->arena;
    reached *columns = il_map_get(&state->by_model, table);
    if (!columns) {
        columns = IL_NEW(arena, reached);
        columns->by_name = il_map_new(arena);
        il_map_put(&state->by_model, table, columns);
    }
    if (il_map_get(&columns->by_name, column)) return false;
    il_map_put(&columns->by_name, column, column);
    IL_PUSH(arena, columns->names, column);
    return true;
}

/* The reached column that this origin is, or NULL. */
static const char *reached_origin(const spread *state, const il_origin *origin) {
    const reached *columns = il_map_get(&state->by_model, origin->table);
    if (!columns) return NULL;
    if (il_equal(origin->column, IL_EVERY_COLUMN)) return columns->names.items[0];
    const char *name = origin->column ? il_map_get(&columns->by_name, origin->column) : NULL;
    const il_rowset *table = il_map_get(&state->graph->tables, origin->table);
    if (name || (origin->column && table && il_map_get(&table->by_name, origin->column)))
        return name;
    return il_map_get(&columns->by_name, IL_EVERY_COLUMN);
}

/* "model.column" of the first origin that is reached, or NULL. */
static const char *reached_through(const spread *state, const il_flow *flow) {
    for (size_t i = 0; flow && i < flow->origins.count; i++) {
        const char *column = reached_origin(state, &flow->origins.items[i]);
        if (column)
            return il_format(state->graph->arena, "%s.%s", flow->origins.items[i].table, column);
    }
    return NULL;
}

static void follow_column(spread *state, const il_model *model, const char *name,
                          const il_flow *flow) {
    const char *via = reached_through(state, flow);
    if (!via || !mark(state, model->name, name)) return;
    il_value *entry = il_add_object(state->impacted);
    il_put_string(entry, "model", model->name);
    il_put_string(entry, "column", name);
    il_put_string(entry, "via", via);
}

/* A star over columns that are not listed passes each on under its own name. */
static void follow_unlisted(spread *state, const il_model *model, const il_rowset *output,
                            const il_flow *flow) {
    for (size_t i = 0; i < flow->origins.count; i++) {
        const reached *columns = il_map_get(&state->by_model, flow->origins.items[i].table);
        for (size_t j = 0; columns && !flow->origins.items[i].column && j < columns->names.count;
             j++)
            follow_column(state, model, columns->names.items[j],
                          il_rowset_flow(state->graph->arena, output, columns->names.items[j]));
    }
}

bool il_names_table(il_arena *arena, const il_model *model, const char *table) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++)
        if (!model->query.targets[i] &&
            il_equal_nocase(il_table_label(arena, &query->references.items[i].table), table))
            return true;
    return false;
}

static void follow_model(spread *state, const il_model *model) {
    const il_lineage *lineage = &state->graph->lineages[model->index];
    if (lineage->opaque) {
        bool reads = false;
        for (size_t i = 0; i < model->upstreams.count; i++)
            reads |= il_map_get(&state->by_model, model->upstreams.items[i]->name) != NULL;
        if (reads || (state->table && il_names_table(state->graph->arena, model, state->table)))
            il_add_string(state->opaque_consumers, model->name);
        return;
    }
    for (size_t i = 0; i < lineage->output->columns.count; i++) {
        const il_attribute *column = lineage->output->columns.items[i];
        follow_column(state, model, column->name, column->flow);
        if (column->kind == IL_UNLISTED)
            follow_unlisted(state, model, lineage->output, column->flow);
    }
    const char *via = reached_through(state, lineage->output->rows);
    if (via) {
        il_value *entry = il_add_object(state->row_consumers);
        il_put_string(entry, "model", model->name);
        il_put_string(entry, "via", via);
    } else if (!il_map_get(&state->by_model, model->name) &&
               reached_through(state, lineage->mentions)) {
        il_add_string(state->other_consumers, model->name);
    }
}

void il_describe_consumers(const il_column_graph *graph, const char *table, const char *column,
                           il_models readers, il_value *result) {
    spread state = {graph, il_map_new(graph->arena),
                    il_project_model(graph->project, table) ? NULL : table};
    state.impacted = il_put_list(result, "impacted");
    state.row_consumers = il_put_list(result, "row_consumers");
    state.other_consumers = il_put_list(result, "other_consumers");
    state.opaque_consumers = il_put_list(result, "opaque_consumers");
    mark(&state, table, column);
    for (size_t i = 0; i < readers.count; i++) follow_model(&state, readers.items[i]);
}
