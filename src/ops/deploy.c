#include "ops/deploy.h"

#include "base/clock.h"
#include "exec/claims.h"
#include "exec/flush.h"
#include "exec/redact.h"
#include "ops/findings.h"
#include "ops/head_start.h"
#include "ops/hold.h"
#include "ops/outcomes.h"
#include "ops/overhearing.h"
#include "ops/plan_digest.h"
#include "project/git.h"
#include "state/runs.h"

enum { MOST_NAMES_SHOWN = 5 };

const il_option il_option_force = {"force", IL_OPTION_FLAG,
                                   "Publish breaking changes, removals and lost history to prod"};
const il_option il_option_keep_going = {"keep_going", IL_OPTION_FLAG,
                                        "Publish the models that no failure reaches"};
const il_option il_option_published_only = {
    "published_only", IL_OPTION_FLAG,
    "Refresh the published definitions, and leave edits on disk for apply"};

static il_status requested_time(const il_call *call, const char *key, bool *given, int64_t *instant,
                                il_error *err) {
    const char *text = il_get_string(call->request, key);
    *given = text != NULL;
    if (!text || il_time_parse(text, instant)) return IL_OK;
    il_error_set(err, IL_EUSAGE, (il_location){0}, "the %s \"%s\" is not a date or time", key,
                 text);
    return il_hint(err,
                   "write the year first, as in 2026-01-31 or 2026-01-31T06:00:00; times are UTC");
}

il_status il_requested_windows(const il_call *call, il_window_request *windows, il_error *err) {
    IL_TRY(requested_time(call, "start", &windows->has_start, &windows->start, err));
    IL_TRY(requested_time(call, "end", &windows->has_end, &windows->end, err));
    if (!windows->has_start || !windows->has_end || windows->start < windows->end) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0}, "the end must come after the start");
    return il_hint(err, "the end is exclusive: for one day, give the next day as the end");
}

/* The daemon's queued runs may name a range for any selection. */
static il_status check_windows_apply(const il_call *call, const il_plan *plan, il_error *err) {
    const il_window_request windows = plan->request.windows;
    if (call->run || (!windows.has_start && !windows.has_end && !plan->request.cursor))
        return IL_OK;
    for (size_t i = 0; i < plan->count; i++) {
        const il_model *model = plan->steps[i].model;
        if (plan->request.roles[i] == IL_SELECTED &&
            (model->python.takes_cursor ? plan->request.cursor != NULL
                                        : model->strategy == IL_INCREMENTAL_BY_TIME &&
                                              (windows.has_start || windows.has_end)))
            return IL_OK;
    }
    if (plan->request.cursor) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "no selected model has time windows to restate, or a cursor");
        return il_hint(
            err, "select an incremental_by_time model, or refresh the others with `interlace run`");
    }
    il_warn(&call->events,
            "no selected model is incremental_by_time, so the start and end bound nothing");
    return IL_OK;
}

static il_status refuse(il_call *call, const il_plan *plan, il_error *err) {
    il_strings names = {0};
    int64_t rows = 0;
    bool could_carry = false;
    for (size_t i = 0; i < plan->count + plan->removals.count; i++) {
        const il_step *step =
            i < plan->count ? &plan->steps[i] : &plan->removals.items[i - plan->count];
        if (!step->needs_force) continue;
        IL_PUSH(call->arena, names, step->model ? step->model->name : step->entry->model);
        rows += step->rows_left_behind;
        could_carry |= step->loses_history && step->change == IL_MODIFIED &&
                       il_model_holds_history(step->model) && !plan->request.forward_only &&
                       !plan->request.full_refresh && !step->entry->build->storage->lost;
    }
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "nothing was published: the plan has breaking changes for prod (%s)%s",
                 il_join_first(call->arena, names, MOST_NAMES_SHOWN),
                 rows ? il_format(call->arena, ", and would leave %s of history behind",
                                  il_counted(call->arena, rows, "row"))
                      : "");
    return il_hint(err, "add --force to publish it%s, or try it first with `-e dev`",
                   could_carry ? ", or --forward-only to carry the history over" : "");
}

static void describe_refusal(il_call *call, const il_execution *execution, const char *status) {
    il_put_string(call->result, "status", status);
    il_put_bool(call->result, "published", false);
    il_describe_execution(call->result, execution);
}

static il_status check_expected(il_call *call, const il_execution *execution, il_error *err) {
    const char *expected = il_get_string(call->request, "expect");
    const char *digest = il_get_string(il_get(call->result, "plan"), "digest");
    if (!expected || il_equal_nocase(expected, digest)) return IL_OK;
    describe_refusal(call, execution, "refused");
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "nothing was published: the plan has changed; its digest is %s, not \"%s\"",
                 digest, expected);
    return il_hint(err,
                   "review this plan, and confirm it with `--expect %s`; `plan` and `apply` "
                   "need the same selection and flags",
                   digest);
}

/* A person answers under the lock, about the very plan that is then carried out. */
static il_status pass_gate(il_call *call, il_execution *execution, il_error *err) {
    execution->forced = il_get_bool(call->request, "force");
    if (execution->forced || !execution->plan->needs_force) return IL_OK;
    execution->forced =
        call->confirm && call->confirm(call->confirm_context, il_get(call->result, "plan"));
    if (execution->forced) return IL_OK;
    describe_refusal(call, execution, "refused");
    if (execution->plan->request.refresh && !call->confirm)
        il_note_refused_run(call, execution->plan->request.environment->name);
    return refuse(call, execution->plan, err);
}

static il_value *run_event(il_call *call, const il_execution *execution, const char *type) {
    il_value *event = il_event_new(call->arena, type);
    il_put_int(event, "run", execution->run);
    il_put_string(event, "environment", execution->plan->request.environment->name);
    return event;
}

static void announce_start(il_call *call, const il_execution *execution, const char *command) {
    int64_t models = 0;
    for (size_t i = 0; i < execution->plan->count; i++)
        models += execution->plan->steps[i].action != IL_ACTION_NOTHING;
    il_value *event = run_event(call, execution, "run_started");
    il_put_string(event, "command", command);
    il_put_int(event, "models", models);
    il_emit(&call->events, event);
}

/* What was published stays so, whether or not the log can be written. */
static void log_outcome(il_call *call, const il_execution *execution, const char *outcome,
                        il_value *report, il_error *failure) {
    const il_plan_request *request = &execution->plan->request;
    il_error err = {0};
    il_redact_value(call->config, report);
    if (failure->status) il_redact_error(call->config, failure);
    if (il_findings_store(call, request->project, execution->published, request->published_only,
                          il_get(report, "checks"), &err) != IL_OK ||
        il_run_finish(call->state, execution->run, outcome,
                      failure->status ? il_error_to_value(call->arena, failure) : NULL, report,
                      &err) != IL_OK)
        il_warn(&call->events, "the run's log was not stored: %s", err.message);
    il_error_clear(&err);
}

/* New checks on the same rows make a generation too, but readers see nothing of it. */
static bool has_published(const il_execution *execution) {
    const il_plan *plan = execution->plan;
    if (execution->published == plan->request.environment) return false;
    for (size_t i = 0; i < plan->count; i++)
        if (execution->tasks[i].wrote || plan->steps[i].change != IL_UNCHANGED) return true;
    return plan->removals.count > 0;
}

static il_status execute(il_call *call, il_execution *execution, const char *command,
                         il_overhearing *overhearing, il_error *err) {
    execution->run = call->run;
    if (!execution->plan->request.published_only)
        call->warehouse->author.commit = il_git_commit(call->arena, call->config);
    IL_TRY(il_run_start(call->state, execution->plan->request.environment->name, command,
                        call->warehouse->author, &execution->run, err));
    announce_start(call, execution, command);
    il_status status = il_execute_plan(execution, err);
    if (status != IL_OK && il_cancelled(call->cancel)) status = err->status = IL_ECANCELLED;
    const char *outcome = status == IL_OK           ? "succeeded"
                          : status == IL_ECANCELLED ? "cancelled"
                                                    : "failed";
    const double seconds = il_seconds(il_monotonic() - execution->started);
    il_put_string(call->result, "status", outcome);
    il_put_int(call->result, "run", execution->run);
    il_put_float(call->result, "seconds", seconds);
    il_put_int(call->result, "generation", execution->published->generation);
    il_put_bool(call->result, "published", has_published(execution));
    il_put_int(call->result, "promoted",
               execution->has_published ? (int64_t)execution->published->entries.count : 0);
    il_value *report = il_describe_execution(call->result, execution);
    il_put(report, "warnings", il_overheard_warnings(overhearing, call->arena));
    log_outcome(call, execution, outcome, report, err);
    il_note_execution(call, execution, err);
    il_value *event = run_event(call, execution, "run_finished");
    il_put_string(event, "status", outcome);
    il_put_float(event, "seconds", seconds);
    il_emit(&call->events, event);
    return status;
}

static il_status plan_and_execute(il_call *call, const char *command, il_planning *planning,
                                  il_overhearing *overhearing, il_error *err) {
    IL_TRY(il_open_engine_ahead(call, err));
    IL_TRY(il_call_project(call, err));
    const int64_t parallelism = il_get_int(call->request, "parallelism", call->config->parallelism);
    if (parallelism < 1 || parallelism > IL_MAX_PARALLELISM)
        return il_fail(err, IL_EUSAGE, "parallelism must be between 1 and %d", IL_MAX_PARALLELISM);
    IL_TRY(il_call_state(call, err));
    /* A daemon flushes all the time; a run that it queued has nothing to wait for. */
    if (!call->run)
        IL_TRY(il_flush_project(call->project, call->engines, call->cancel, &call->events, err));
    IL_TRY(il_call_plan(call, planning, err));
    const il_plan *plan = planning->plan;
    IL_TRY(il_claim_plan(call->warehouse, plan, err));
    IL_TRY(check_windows_apply(call, plan, err));
    il_call_warn(call, plan->warnings);
    il_execution execution = {
        .warehouse = call->warehouse,
        .host = call->host,
        .plan = plan,
        .stream_versions = &planning->stream_versions,
        .command = plan->request.published_only ? IL_REFRESH_COMMAND : command,
        .parallelism = (int)parallelism,
        .keeps_going = plan->request.refresh && !plan->request.repairs &&
                       (call->config->keeps_going || il_get_bool(call->request, "keep_going")),
    };
    call->result = il_object(call->arena);
    il_put_string(call->result, "environment", plan->request.environment->name);
    il_put(call->result, "plan", il_describe_plan(call->arena, plan));
    const char *held = NULL;
    if (call->is_start_up && il_plan_deploys(plan))
        IL_TRY(il_hold_find(call, plan->request.environment, &held, err));
    if (held) {
        describe_refusal(call, &execution, "held");
        il_put_string(call->result, "reason", held);
        return IL_OK;
    }
    if (il_equal(execution.command, "run") && il_plan_in_production(plan) &&
        plan->request.environment->generation && il_plan_deploys(plan))
        il_warn(&call->events, "this run also deploys changed definitions to prod; "
                               "--published-only would refresh only what is published");
    IL_TRY(check_expected(call, &execution, err));
    IL_TRY(pass_gate(call, &execution, err));
    return execute(call, &execution, command, overhearing, err);
}

/* Only a deployment of the whole project says that all of the files are wanted. */
static il_status update_holds(il_call *call, const il_planning *planning, il_status outcome,
                              il_error *err) {
    if (!call->records || il_get_bool(call->request, "published_only")) return IL_OK;
    il_environment *environment = NULL;
    const bool is_held = il_equal(il_get_string(call->result, "status"), "held");
    if (outcome == IL_OK && planning->request.removes && !is_held)
        return il_holds_release(call->state, planning->request.environment->name, err);
    if (outcome == IL_OK || !il_cancelled(call->cancel) ||
        (call->daemon_stops && *call->daemon_stops))
        return IL_OK;
    IL_TRY(il_call_environment(call, &environment, err));
    return il_hold_after_cancel(call->state, call->config, call->project, environment->name, err);
}

il_status il_deploy(il_call *call, const char *command, il_plan_request wanted, il_error *err) {
    return il_deploy_selected(call, command, wanted, NULL, err);
}

il_status il_deploy_selected(il_call *call, const char *command, il_plan_request wanted,
                             const bool *selected, il_error *err) {
    il_planning planning = {wanted, selected};
    il_overhearing overhearing;
    il_overhearing_start(&overhearing, &call->events);
    const il_status outcome = plan_and_execute(call, command, &planning, &overhearing, err);
    il_overhearing_stop(&overhearing);
    il_error unstored = {0};
    if (outcome != IL_OK && !call->result) il_note_early_failure(call, err);
    if (update_holds(call, &planning, outcome, &unstored) != IL_OK)
        il_warn(&call->events, "what a daemon may apply at its start was not stored: %s",
                unstored.message);
    il_error_clear(&unstored);
    return outcome;
}
