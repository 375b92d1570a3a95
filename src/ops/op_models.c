/* The selected models, or one in full. */
#include "ops/describe.h"
#include "ops/planning.h"
#include "plan/overdue.h"
#include "project/definition.h"

static const il_option option_model = {"model", IL_OPTION_TEXT,
                                       "Show this model in full, with its source", "MODEL"};

/* Only the planner knows which windows the late rows of an upstream have reached. It selects
 * nothing, so that each model stays as it is published. */
static il_status plan_once(il_call *call, il_planning *planning, il_error *err) {
    if (planning->plan) return IL_OK;
    *planning =
        (il_planning){.request = {.removes = true},
                      .selected = IL_NEW_ARRAY(call->arena, bool, call->project->models.count)};
    return il_call_plan(call, planning, err);
}

static il_status add_windows(il_call *call, il_planning *planning, const il_model *model,
                             il_value *described, il_error *err) {
    if (model->strategy != IL_INCREMENTAL_BY_TIME) return IL_OK;
    if (plan_once(call, planning, err) != IL_OK) {
        il_warn(&call->events, "the windows of %s are not shown: %s", model->name, err->message);
        il_error_clear(err);
        return IL_OK;
    }
    const il_step *step =
        il_plan_step(planning->plan, il_project_model(planning->request.project, model->name));
    const il_entry *entry = step->entry;
    if (!entry || !entry->build) return IL_OK;
    il_arena *arena = call->arena;
    const il_coverage coverage = il_storage_coverage(arena, entry->build->storage);
    const il_periods missing = il_missing_windows(arena, model, entry->build);
    il_value *windows = il_put_object(described, "windows");
    il_put_string(windows, "interval", il_get_string(model->definition->keys, "interval"));
    il_put(windows, "covered", il_periods_describe(arena, coverage.covered));
    const il_periods due = step->overdue.count
                               ? step->overdue
                               : il_periods_within(arena, coverage.due, coverage.covered);
    il_put(windows, "due", il_periods_describe(arena, due));
    il_put(windows, "missing", il_periods_describe(arena, missing));
    if (coverage.covered.count)
        il_put_string(described, "covered", il_periods_text(arena, coverage.covered));
    if (missing.count) il_put_string(described, "missing", il_periods_text(arena, missing));
    return IL_OK;
}

static il_status show_one(il_call *call, const char *name, il_error *err) {
    const il_model *model = NULL;
    IL_TRY(il_project_require(call->project, name, &model, err));
    call->result = il_describe_model_in_full(call->arena, model);
    return add_windows(call, &(il_planning){0}, model, call->result, err);
}

static il_status add_removed(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    IL_TRY(il_call_environment(call, &environment, err));
    const il_project *published = il_published_project(call, environment);
    for (size_t i = 0; published && i < published->models.count; i++) {
        const il_model *model = published->models.items[i];
        if (!il_project_model(call->project, model->name))
            il_put_bool(il_add(call->result, il_describe_model(call->arena, model)), "removed",
                        true);
    }
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_project(call, err));
    const char *name = il_get_string(call->request, "model");
    if (name) return show_one(call, name, err);
    bool *selected = NULL;
    il_planning planning = {0};
    IL_TRY(il_call_selection(call, &selected, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (selected[i])
            IL_TRY(add_windows(call, &planning, model,
                               il_add(call->result, il_describe_model(call->arena, model)), err));
    }
    return il_get_bool(call->request, "removed") ? add_removed(call, err) : IL_OK;
}

#define FIELDS                                                                                     \
    "name: string, output: string, strategy: string, engine: string, depends_on: "                 \
    "[string], language: string, fingerprint: string, tags: [string], owner: string"               \
    " or null"

const il_operation il_op_models = {
    .name = "models",
    .summary = "List the models, upstreams first, or show one",
    .shape = "[{" FIELDS "}]",
    .single = {&option_model, "Show a model", "{" FIELDS ", read_by: [string]}"},
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&option_model, &il_option_environment, &il_option_select,
                                   &il_option_exclude, &il_option_removed, &il_option_var, NULL},
    .run = run,
};
