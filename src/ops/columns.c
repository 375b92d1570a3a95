#include "ops/columns.h"

typedef struct describer {
    const il_column_graph *graph;
    il_strings *asked; /* by model index: columns that readers name, and the model does not list */
} describer;

il_column_graph il_trace_columns(il_arena *arena, const il_project *project, const bool *included) {
    const il_models models = project->models;
    il_column_graph graph = {arena, project, IL_NEW_ARRAY(arena, il_lineage, models.count),
                             il_map_new(arena)};
    bool *needed = IL_NEW_ARRAY(arena, bool, models.count);
    for (size_t i = models.count; i--;) {
        needed[i] |= included[i];
        for (size_t j = 0; needed[i] && j < models.items[i]->upstreams.count; j++)
            needed[models.items[i]->upstreams.items[j]->index] = true;
    }
    for (size_t i = 0; i < models.count; i++) {
        if (!needed[i]) continue;
        const il_model *model = models.items[i];
        graph.lineages[i] = il_model_lineage(arena, model, &graph.tables, false);
        il_map_put(&graph.tables, model->name,
                   il_model_table(arena, model, graph.lineages[i].output, NULL));
    }
    return graph;
}

static void ask_for(const describer *state, const il_flow *flow) {
    const il_column_graph *graph = state->graph;
    for (size_t i = 0; i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const il_rowset *table = il_map_get(&graph->tables, origin->table);
        if (!table || !table->nameless.count || !origin->column || origin->possible ||
            il_map_get(&table->by_name, origin->column))
            continue;
        const il_model *model = il_project_model(graph->project, origin->table);
        IL_PUSH(graph->arena, state->asked[model->index], origin->column);
    }
}

static il_value *list_sources(const describer *state, const il_model *model, const il_flow *flow) {
    const il_column_graph *graph = state->graph;
    il_value *sources = il_list(graph->arena);
    const bool opaque = graph->lineages[model->index].opaque;
    for (size_t i = 0; opaque && i < model->upstreams.count; i++) {
        il_value *source = il_add_object(sources);
        il_put_string(source, "model", model->upstreams.items[i]->name);
        il_put_string(source, "column", IL_EVERY_COLUMN);
    }
    if (opaque || !flow || model->language == IL_LANGUAGE_SEED || il_is_source_table(model))
        return sources;
    ask_for(state, flow);
    for (size_t i = 0; i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        il_value *source = il_add_object(sources);
        il_put_string(source, il_map_get(&graph->tables, origin->table) ? "model" : "table",
                      origin->table);
        il_put_string(source, "column", origin->column ? origin->column : IL_EVERY_COLUMN);
        if (origin->possible) il_put_bool(source, "possible", true);
    }
    return sources;
}

static void add_column(const describer *state, const il_model *model, il_value *columns,
                       const char *name, const il_flow *flow) {
    il_value *column = il_add_object(columns);
    il_put_string(column, "name", name);
    il_put(column, "sources", list_sources(state, model, flow));
}

/* Of the columns that the model does not list, those that its contract and its readers name. */
static void add_unlisted(const describer *state, const il_model *model, il_value *columns) {
    il_arena *arena = state->graph->arena;
    const il_rowset *output = state->graph->lineages[model->index].output;
    const il_strings asked = state->asked[model->index];
    il_map seen = il_map_new(arena);
    for (size_t i = 0; i < output->nameless.count; i++)
        il_map_put(&seen, output->nameless.items[i]->name, model);
    il_strings_sort(asked);
    for (size_t i = 0; i < model->columns.count + asked.count; i++) {
        const char *name = i < model->columns.count ? model->columns.items[i].name
                                                    : asked.items[i - model->columns.count];
        if (il_map_get(&seen, name) || il_map_get(&output->by_name, name)) continue;
        il_map_put(&seen, name, model);
        const il_flow *flow = il_rowset_flow(arena, output, name);
        if (flow) add_column(state, model, columns, name, flow);
    }
}

static void describe(const describer *state, const il_model *model, il_value *node) {
    const il_column_graph *graph = state->graph;
    const il_lineage *lineage = &graph->lineages[model->index];
    const il_rowset *table = il_map_get(&graph->tables, model->name), *output = lineage->output;
    il_value *columns = il_list(graph->arena);
    if (output->nameless.count) add_unlisted(state, model, columns);
    for (size_t i = 0; i < table->columns.count; i++)
        add_column(state, model, columns, table->columns.items[i]->name,
                   i < output->columns.count ? output->columns.items[i]->flow : NULL);
    const bool known = !lineage->opaque || il_size(columns) > 1;
    il_put(node, "columns", known ? columns : il_null(graph->arena));
    il_put(node, "rows_from", list_sources(state, model, output->rows));
    il_put_string(node, "opaque", lineage->opaque);
    if (!lineage->opaque) ask_for(state, lineage->mentions);
}

void il_describe_columns(const il_column_graph *graph, il_value *const *nodes) {
    const il_models models = graph->project->models;
    const describer state = {graph, IL_NEW_ARRAY(graph->arena, il_strings, models.count)};
    for (size_t i = models.count; i--;)
        if (nodes[i]) describe(&state, models.items[i], nodes[i]);
}

const char *il_source_label(il_arena *arena, const il_value *source) {
    const char *model = il_get_string(source, "model");
    return il_format(arena, "%s.%s", model ? model : il_get_string(source, "table"),
                     il_get_string(source, "column"));
}
