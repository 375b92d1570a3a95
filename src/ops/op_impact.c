/* All that derives from one column, at any distance. */
#include <assert.h>
#include <string.h>

#include "base/suggest.h"
#include "ops/columns.h"
#include "ops/operation.h"
#include "ops/origins.h"

static const il_option option_source = {"source", IL_OPTION_TEXT, "The column to start from",
                                        "MODEL.COLUMN"};
static const il_option option_model = {"model", IL_OPTION_TEXT, "The column's model, given apart",
                                       "MODEL"};
static const il_option option_column = {"column", IL_OPTION_TEXT, "The column's name, given apart",
                                        "COLUMN"};
static const il_option option_origins = {"origins", IL_OPTION_FLAG,
                                         "Also show what the column is made from"};

/* The columns of one model that derive from the source. */
typedef struct reached {
    il_strings names;
    il_map by_name;
} reached;

typedef struct spread {
    il_column_graph graph;
    il_map by_model;   /* reached */
    const char *table; /* the source's, if that is no model */
    il_value *impacted, *row_consumers, *other_consumers, *opaque_consumers;
} spread;

static bool mark(spread *state, const char *table, const char *column) {
    il_arena *arena = state->graph.arena;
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
    const il_rowset *table = il_map_get(&state->graph.tables, origin->table);
    if (name || (origin->column && table && il_map_get(&table->by_name, origin->column)))
        return name;
    return il_map_get(&columns->by_name, IL_EVERY_COLUMN);
}

/* "model.column" of the first origin that is reached, or NULL. */
static const char *reached_through(const spread *state, const il_flow *flow) {
    for (size_t i = 0; flow && i < flow->origins.count; i++) {
        const char *column = reached_origin(state, &flow->origins.items[i]);
        if (column)
            return il_format(state->graph.arena, "%s.%s", flow->origins.items[i].table, column);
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
                          il_rowset_flow(state->graph.arena, output, columns->names.items[j]));
    }
}

static bool names_table(il_arena *arena, const il_model *model, const char *table) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++)
        if (!model->query.targets[i] &&
            il_equal_nocase(il_table_label(arena, &query->references.items[i].table), table))
            return true;
    return false;
}

static void follow_model(spread *state, const il_model *model) {
    const il_lineage *lineage = &state->graph.lineages[model->index];
    if (lineage->opaque) {
        bool reads = false;
        for (size_t i = 0; i < model->upstreams.count; i++)
            reads |= il_map_get(&state->by_model, model->upstreams.items[i]->name) != NULL;
        if (reads || (state->table && names_table(state->graph.arena, model, state->table)))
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

/* A model's name has dots, and so may a column's: the longest name that is a model's wins. */
static il_status split_source(il_call *call, const char **model, const char **column,
                              il_error *err) {
    const char *source = il_get_string(call->request, "source");
    *model = il_get_string(call->request, "model");
    *column = il_get_string(call->request, "column");
    if (!source && *model && *column) return IL_OK;
    const char *last = source && !*model && !*column ? strrchr(source, '.') : NULL;
    for (const char *dot = last; dot; dot = il_find_last(source, '.', (size_t)(dot - source))) {
        const char *name = il_strndup(call->arena, source, (size_t)(dot - source));
        const bool exists = il_project_model(call->project, name);
        if (exists || dot == last) {
            *model = name;
            *column = dot + 1;
        }
        if (exists) return IL_OK;
    }
    if (last && !il_project_model(call->project, source)) return IL_OK;
    il_error_set(err, IL_EUSAGE, (il_location){0}, "impact needs one model and one of its columns");
    il_hint(err, "name them as MODEL.COLUMN, such as orders.amount");
    return IL_EUSAGE;
}

static il_status require_column(const il_column_graph *graph, const il_model *model,
                                const char **name, il_error *err) {
    const il_rowset *table = il_map_get(&graph->tables, model->name);
    const il_attribute *listed = il_map_get(&table->by_name, *name);
    if (listed) *name = listed->name;
    if (**name && il_rowset_flow(graph->arena, table, *name)) return IL_OK;
    il_suggestion suggestion = {.typed = *name};
    for (size_t i = 0; i < table->columns.count; i++)
        il_suggest(&suggestion, table->columns.items[i]->name);
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "model \"%s\" has no column \"%s\"",
                 model->name, *name);
    il_hint(err, "`interlace lineage %s --columns` lists them", model->name);
    return il_hint_suggestion(err, &suggestion);
}

/* Flags the model or the table's readers, and all that is downstream. False if there is none. */
static bool find_descendants(il_call *call, const il_model *model, const char *table,
                             bool *included) {
    const il_models models = call->project->models;
    bool any = false;
    for (size_t i = 0; i < models.count; i++) {
        included[i] |=
            model ? models.items[i] == model : names_table(call->arena, models.items[i], table);
        any |= included[i];
        for (size_t j = 0; included[i] && j < models.items[i]->downstreams.count; j++)
            included[models.items[i]->downstreams.items[j]->index] = true;
    }
    return any;
}

static il_status run(il_call *call, il_error *err) {
    const char *name = NULL, *column = NULL;
    IL_TRY(il_call_project(call, err));
    IL_TRY(split_source(call, &name, &column, err));
    assert(name && column);
    const il_model *model = il_project_model(call->project, name);
    bool *included = IL_NEW_ARRAY(call->arena, bool, call->project->models.count);
    if (!find_descendants(call, model, name, included))
        return il_project_require(call->project, name, &model, err);
    spread state = {il_trace_columns(call->arena, call->project, included), il_map_new(call->arena),
                    model ? NULL : name};
    if (model) IL_TRY(require_column(&state.graph, model, &column, err));
    if (model) name = model->name;

    call->result = il_object(call->arena);
    il_put_string(call->result, "source", il_format(call->arena, "%s.%s", name, column));
    state.impacted = il_put_list(call->result, "impacted");
    state.row_consumers = il_put_list(call->result, "row_consumers");
    state.other_consumers = il_put_list(call->result, "other_consumers");
    state.opaque_consumers = il_put_list(call->result, "opaque_consumers");
    mark(&state, name, column);
    for (size_t i = model ? model->index + 1 : 0; i < call->project->models.count; i++)
        if (included[i]) follow_model(&state, call->project->models.items[i]);
    if (il_get_bool(call->request, "origins"))
        il_describe_origins(&state.graph, model, column, call->result);
    return IL_OK;
}

const il_operation il_op_impact = {
    .name = "impact",
    .summary = "Show everything downstream that a column affects",
    .shape = "{source: string, impacted: [{model: string, column: string}], "
             "opaque_consumers: array}",
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&option_source, &option_model, &option_column, &option_origins,
                                   &il_option_environment, &il_option_var, NULL},
    .run = run,
};
