/* The log of runs, or one run in full. */
#include "ops/operation.h"
#include "state/outcomes.h"
#include "state/runs.h"

enum { USUAL_LIMIT = 20 };

static const il_option option_id = {"id", IL_OPTION_INTEGER,
                                    "Show this run's models, checks and errors", "ID"},
                       option_limit = {"limit", IL_OPTION_INTEGER, "How many to list (default: 20)",
                                       "N", 'n'},
                       option_model = {"model", IL_OPTION_TEXT,
                                       "List only the runs in which this model took part", "MODEL",
                                       'm'};

static il_status list_for_model(il_call *call, const char *name, int64_t limit, il_error *err) {
    IL_TRY(il_runs_of_model(call->state, call->arena, name, limit, &call->result, err));
    if (il_size(call->result)) return IL_OK;
    /* Only the project can tell a model that never ran from another spelling, or a mistake. */
    const il_model *model = NULL;
    call->result = NULL;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_project_require(call->project, name, &model, err));
    return il_runs_of_model(call->state, call->arena, model->name, limit, &call->result, err);
}

static il_status add_last_successes(il_call *call, il_error *err) {
    il_map environments = il_map_new(call->arena);
    for (size_t i = 0; i < il_size(call->result); i++) {
        il_value *run = il_at(call->result, i), *model = il_get(run, "model");
        const char *environment = il_get_string(run, "environment");
        il_map *outcomes = il_map_get(&environments, environment);
        if (!outcomes) {
            il_map_put(&environments, environment, outcomes = IL_NEW(call->arena, il_map));
            IL_TRY(il_outcomes_load(call->state, call->arena, environment, outcomes, err));
        }
        const char *name = il_get_string(model, "name");
        const il_model_outcome *latest = name ? il_map_get(outcomes, name) : NULL;
        if (name)
            il_put_string(model, "last_success",
                          latest && latest->succeeded_at
                              ? il_time_format(call->arena, latest->succeeded_at)
                              : NULL);
    }
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    const int64_t limit = il_get_int(call->request, "limit", USUAL_LIMIT);
    if (limit < 1) return il_fail(err, IL_EUSAGE, "the limit must be at least 1");
    const char *model = il_get_string(call->request, "model");
    if (model && il_get_string(call->request, "id"))
        return il_fail(err, IL_EUSAGE, "give a run or a model, not both");
    IL_TRY(il_call_state(call, err));
    if (model) {
        IL_TRY(list_for_model(call, model, limit, err));
        return add_last_successes(call, err);
    }
    if (!il_get_string(call->request, "id"))
        return il_runs_list(call->state, call->arena, limit, &call->result, err);
    return il_run_load(call->state, call->arena, il_get_int(call->request, "id", 0), &call->result,
                       err);
}

#define FIELDS                                                                                     \
    "id: integer, environment: string, command: string, status: string, attempts: "                \
    "integer, trigger: string or null, queued_at: string or null, started_at: "                    \
    "string or null, seconds: number or null, error: object or null,"                              \
    " user: string or null, commit: string or null"

const il_operation il_op_runs = {
    .name = "runs",
    .summary = "List recent runs, or show one",
    .shape = "[{" FIELDS "}]",
    .single = {&option_id, "Show a run",
               "{" FIELDS ", models: [object], checks: [object], warnings: [object]}"},
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_id, &option_limit, &option_model, NULL},
    .run = run,
};
