/* The graph around one model, or among the selected ones. */
#include "ops/column_steps.h"
#include "ops/describe.h"
#include "ops/operation.h"

static const il_option option_model = {"model", IL_OPTION_TEXT,
                                       "The model to start from (default: all)", "MODEL"};
static const il_option option_columns = {"columns", IL_OPTION_FLAG,
                                         "Show where each column comes from", .letter = 'c'};
static const il_option option_details = {"details", IL_OPTION_FLAG,
                                         "In JSON, describe each model in full"};

/* Marks in `included`, and lists in the project's order, all that lies one way from `model`. */
static il_value *reach(il_call *call, const il_model *model, bool upstream, bool *included) {
    il_models all = call->project->models, pending = {0}, found = {0};
    bool *reached = IL_NEW_ARRAY(call->arena, bool, all.count);
    IL_PUSH(call->arena, pending, model);
    while (pending.count) {
        const il_model *current = pending.items[--pending.count];
        il_models next = upstream ? current->dependencies : current->downstreams;
        for (size_t i = 0; i < next.count; i++) {
            if (reached[next.items[i]->index]) continue;
            reached[next.items[i]->index] = included[next.items[i]->index] = true;
            IL_PUSH(call->arena, pending, next.items[i]);
        }
    }
    for (size_t i = 0; i < all.count; i++)
        if (reached[i]) IL_PUSH(call->arena, found, all.items[i]);
    return il_model_names(call->arena, found);
}

static void add_graph(il_value *result, il_models models, const bool *included) {
    il_value *nodes = il_put_list(result, "nodes"), *edges = il_put_list(result, "edges");
    for (size_t i = 0; i < models.count; i++) {
        if (!included[i]) continue;
        const il_model *model = models.items[i];
        il_value *node = il_add_object(nodes);
        il_put_string(node, "name", model->name);
        il_put_string(node, "output", il_model_output(model));
        il_put_string(node, "strategy", il_strategy_name(model->strategy));
        il_put_string(node, "language", il_language_name(model->language));
        il_put_string(node, "engine", model->engine->name);
        for (size_t j = 0; j < model->dependencies.count; j++) {
            if (!included[model->dependencies.items[j]->index]) continue;
            il_value *edge = il_add_object(edges);
            il_put_string(edge, "from", model->dependencies.items[j]->name);
            il_put_string(edge, "to", model->name);
        }
    }
}

static void add_details(const il_project *project, const il_value *nodes) {
    for (size_t i = 0; i < il_size(nodes); i++) {
        il_value *node = il_at(nodes, i);
        const il_model *model = il_project_model(project, il_get_string(node, "name"));
        il_put(node, "details", il_describe_model_in_full(node->arena, model));
    }
}

static void summarise_columns(il_value *result, const il_value *columns) {
    il_value *summary = il_put_object(result, "columns");
    for (size_t i = 0; i < il_size(columns); i++) {
        const il_value *sources = il_get(il_at(columns, i), "sources");
        il_value *labels = il_put_list(summary, il_get_string(il_at(columns, i), "name"));
        for (size_t j = 0; j < il_size(sources); j++)
            il_add_string(labels, il_source_label(result->arena, il_at(sources, j)));
    }
}

static void add_columns(il_call *call, il_value *result, const bool *included) {
    const il_project *project = call->project;
    const il_value *listed = il_get(result, "nodes");
    il_value **nodes = IL_NEW_ARRAY(call->arena, il_value *, project->models.count);
    for (size_t i = 0, next = 0; i < project->models.count; i++)
        if (included[i]) nodes[i] = il_at(listed, next++);
    const il_column_graph graph = il_trace_columns(call->arena, project, included);
    il_describe_columns(&graph, nodes);
    if (il_get_bool(call->request, "details")) il_describe_column_steps(&graph, nodes);
    const char *name = il_get_string(result, "model");
    if (name)
        summarise_columns(result, il_get(nodes[il_project_model(project, name)->index], "columns"));
}

static il_status run(il_call *call, il_error *err) {
    const char *name = il_get_string(call->request, "model");
    if (name && (il_get(call->request, "select") || il_get(call->request, "exclude")))
        return il_fail(err, IL_EUSAGE, "lineage takes a model or selectors, not both");
    IL_TRY(il_call_project(call, err));
    il_value *result = il_object(call->arena);
    bool *included = NULL;
    if (name) {
        const il_model *model = NULL;
        IL_TRY(il_project_require(call->project, name, &model, err));
        included = IL_NEW_ARRAY(call->arena, bool, call->project->models.count);
        included[model->index] = true;
        il_put_string(result, "model", model->name);
        il_put(result, "upstream", reach(call, model, true, included));
        il_put(result, "downstream", reach(call, model, false, included));
    } else {
        IL_TRY(il_call_selection(call, &included, err));
    }
    add_graph(result, call->project->models, included);
    if (il_get_bool(call->request, "details")) add_details(call->project, il_get(result, "nodes"));
    if (il_get_bool(call->request, "columns")) add_columns(call, result, included);
    call->result = result;
    return IL_OK;
}

const il_operation il_op_lineage = {
    .name = "lineage",
    .summary = "Show what a model reads and what reads it, or the whole graph",
    .shape = "{nodes: [{name: string}], edges: [{from: string, to: string}]}",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_model, &option_columns, &il_option_environment,
                                          &il_option_select, &il_option_exclude, &option_details,
                                          &il_option_var, NULL},
    .run = run,
};
