/* Each model's state in an environment: what the plan and the latest runs say about it. */
#include <inttypes.h>

#include "ops/planning.h"
#include "ops/tried.h"
#include "plan/overdue.h"
#include "state/outcomes.h"
#include "state/runs.h"

typedef struct survey {
    il_call *call;
    il_map outcomes;
    il_map runs; /* in full, by their ids */
} survey;

static bool is_pending(const il_step *step) {
    return step->change != IL_UNCHANGED || step->action == IL_ACTION_CHECK;
}

/* `*run` is NULL if the log no longer has it. */
static il_status find_run(survey *self, int64_t id, il_value **run, il_error *err) {
    il_call *call = self->call;
    const char *key = il_format(call->arena, "%" PRId64, id);
    *run = il_map_get(&self->runs, key);
    if (*run) return IL_OK;
    const il_status status = il_run_load(call->state, call->arena, id, run, err);
    if (status == IL_OK) il_map_put(&self->runs, key, *run);
    if (status != IL_ENOTFOUND) return status;
    il_error_clear(err);
    return IL_OK;
}

/* A deployment's stands while the next apply would try the same again, and a refresh's while what
 * it tried is published. */
static bool failure_stands(il_arena *arena, const il_step *step, const il_model_outcome *outcome) {
    if (!outcome || !il_equal(outcome->status, "failed")) return false;
    if (!outcome->deploys)
        return il_equal(outcome->definition, il_entry_as_tried(arena, step->entry));
    return is_pending(step) && il_equal(outcome->definition, il_model_as_tried(arena, step->model));
}

static const char *error_in(const il_value *run, const char *model) {
    const il_value *models = il_get(run, "models");
    for (size_t i = 0; i < il_size(models); i++)
        if (il_equal_nocase(il_get_string(il_at(models, i), "name"), model))
            return il_get_string(il_get(il_at(models, i), "error"), "message");
    return NULL;
}

static void add_state(il_value *list, const il_step *step, const char *state, const char *message,
                      const il_value *run) {
    il_value *value = il_add_object(list);
    il_put_string(value, "name", step->model ? step->model->name : step->entry->model);
    il_put_string(value, "state", state);
    il_put_string(value, "message", message);
    il_put(value, "run", il_get(run, "id"));
    il_put_bool(value, "published", step->entry != NULL);
}

static il_status judge(survey *self, const il_step *step, il_value *list, il_error *err) {
    const il_model_outcome *outcome = il_map_get(&self->outcomes, step->model->name);
    const bool has_failed = failure_stands(list->arena, step, outcome);
    const il_periods missing =
        step->build ? il_missing_windows(list->arena, step->model, step->build) : (il_periods){0};
    il_value *run = NULL;
    if (has_failed) IL_TRY(find_run(self, outcome->run, &run, err));
    if (has_failed)
        add_state(list, step, "failed", error_in(run, step->model->name), run);
    else if (is_pending(step))
        add_state(list, step, step->entry ? "changed" : "new", step->reason, NULL);
    else if (step->behind)
        add_state(list, step, "behind", step->behind, NULL);
    else if (missing.count)
        add_state(list, step, "incomplete",
                  il_format(list->arena, "it lacks %s", il_periods_text(list->arena, missing)),
                  NULL);
    else
        add_state(list, step, step->unverified ? "unverified" : "fresh", step->unverified, NULL);
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    il_planning planning = {0};
    IL_TRY(il_call_plan(call, &planning, err));
    const il_plan *plan = planning.plan;
    survey self = {call, .runs = il_map_new(call->arena)};
    IL_TRY(il_outcomes_load(call->state, call->arena, plan->request.environment->name,
                            &self.outcomes, err));
    il_value *list = il_list(call->arena);
    for (size_t i = 0; i < plan->count; i++) IL_TRY(judge(&self, &plan->steps[i], list, err));
    for (size_t i = 0; i < plan->removals.count; i++)
        add_state(list, &plan->removals.items[i], "removed", plan->removals.items[i].reason, NULL);
    call->result = list;
    return IL_OK;
}

const il_operation il_op_states = {
    .name = "states",
    .summary = "Say of each model whether it is fresh, behind, changed or failed",
    .shape = "[{name: string, state: string, message: string or null, run: integer or null,"
             " published: boolean}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_var, NULL},
    .run = run,
};
