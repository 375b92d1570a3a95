/* All that derives from one column, at any distance. */
#include <assert.h>
#include <string.h>

#include "base/suggest.h"
#include "ops/consumers.h"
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
            model ? models.items[i] == model : il_names_table(call->arena, models.items[i], table);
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
    const il_column_graph graph = il_trace_columns(call->arena, call->project, included);
    if (model) IL_TRY(require_column(&graph, model, &column, err));
    if (model) name = model->name;

    call->result = il_object(call->arena);
    il_put_string(call->result, "source", il_format(call->arena, "%s.%s", name, column));
    il_models readers = {0};
    for (size_t i = model ? model->index + 1 : 0; i < call->project->models.count; i++)
        if (included[i]) IL_PUSH(call->arena, readers, call->project->models.items[i]);
    il_describe_consumers(&graph, name, column, readers, call->result);
    if (il_get_bool(call->request, "origins"))
        il_describe_origins(&graph, model, column, true, call->result);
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
