/* Each model's state in an environment: what the plan and the latest runs say about it. */
#include <inttypes.h>

#include "base/files.h"
#include "ops/planning.h"
#include "plan/overdue.h"
#include "state/outcomes.h"
#include "state/runs.h"

enum { RUNS_SEARCHED = 50 };

typedef struct survey {
    il_call *call;
    const il_plan *plan;
    il_map outcomes;
    il_map runs;        /* in full, by the instant that their models' outcomes share */
    int64_t *edited_at; /* by model index: the last edit that is still to reach it */
} survey;

static bool is_pending(const il_step *step) {
    return step->change != IL_UNCHANGED || step->action == IL_ACTION_CHECK;
}

static void note_edits(survey *self, const il_model *model) {
    int64_t *latest = &self->edited_at[model->index];
    *latest = il_path_modified_at(self->call->config->root, model->location.file);
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        if (is_pending(il_plan_step(self->plan, upstream)) &&
            self->edited_at[upstream->index] > *latest)
            *latest = self->edited_at[upstream->index];
    }
}

/* `*run` is NULL if the log no longer has it. */
static il_status find_run(survey *self, const il_model_outcome *outcome, il_value **run,
                          il_error *err) {
    il_call *call = self->call;
    const char *key = il_format(call->arena, "%" PRId64, outcome->finished_at);
    il_value *runs = NULL;
    *run = il_map_get(&self->runs, key);
    if (*run) return IL_OK;
    IL_TRY(il_runs_of_model(call->state, call->arena, outcome->model, RUNS_SEARCHED, &runs, err));
    for (size_t i = 0; !*run && i < il_size(runs); i++) {
        const il_value *each = il_at(runs, i);
        if (il_equal(il_get_string(each, "environment"), self->plan->request.environment->name) &&
            il_equal(il_get_string(il_get(each, "model"), "status"), "failed"))
            IL_TRY(il_run_load(call->state, call->arena, il_get_int(each, "id", 0), run, err));
    }
    if (*run) il_map_put(&self->runs, key, *run);
    return IL_OK;
}

/* A queued run tried what is published. Any other tried the files, which may have moved on; the
 * log does not have their fingerprints, so their times decide. */
static bool failure_stands(const survey *self, const il_step *step, const il_value *run) {
    const char *started_at = il_get_string(run, "started_at");
    int64_t started = 0;
    if (il_get_string(run, "trigger") || !started_at || !il_time_parse(started_at, &started))
        return true;
    return self->edited_at[step->model->index] <= started &&
           (is_pending(step) || !il_equal(il_get_string(run, "command"), "apply"));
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
    const bool has_failed = outcome && il_equal(outcome->status, "failed");
    const il_periods missing =
        step->build ? il_missing_windows(list->arena, step->model, step->build) : (il_periods){0};
    il_value *run = NULL;
    note_edits(self, step->model);
    if (has_failed) IL_TRY(find_run(self, outcome, &run, err));
    if (has_failed && failure_stands(self, step, run))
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
    survey self = {call, plan, .runs = il_map_new(call->arena),
                   .edited_at = IL_NEW_ARRAY(call->arena, int64_t, plan->count)};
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
