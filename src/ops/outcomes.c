#include "ops/outcomes.h"

#include "ops/alerts.h"
#include "ops/tried.h"
#include "state/outcomes.h"

/* The error's own words may quote a row. */
static const char *cause_of(il_status status) {
    switch (status) {
    case IL_EENGINE: return "the engine gave an error";
    case IL_EPYTHON: return "its Python code raised an exception";
    case IL_EDATA: return "its rows do not fit";
    case IL_ECHECK: return "a check failed";
    case IL_EDEFINITION: return "a definition is wrong";
    case IL_ESTATE: return "the state cannot be used";
    case IL_EIO: return "a file cannot be read or written";
    default: return "it was refused";
    }
}

static const char *failed_check(const il_task *task) {
    for (size_t i = 0; task->error.status == IL_ECHECK && i < il_size(task->checks); i++) {
        const il_value *result = il_at(task->checks, i);
        if (il_equal(il_get_string(result, "severity"), "error") &&
            !il_equal(il_get_string(result, "status"), "passed"))
            return il_get_string(result, "name");
    }
    return NULL;
}

static il_alarm failure_of(il_arena *arena, const il_task *task) {
    const char *name = task->step->model->name, *check = failed_check(task),
               *cause = cause_of(task->error.status);
    if (check) cause = il_format(arena, "its check \"%s\" did not pass", check);
    if (task->timed_out) cause = "it ran into its timeout";
    return (il_alarm){name, "", "failure", il_format(arena, "%s failed: %s", name, cause)};
}

static il_alarm failure_of_run(il_arena *arena, const il_error *failure) {
    return (il_alarm){"", "", "failure",
                      il_format(arena, "the run failed: %s", cause_of(failure->status))};
}

void il_note_execution(il_call *call, const il_execution *execution, const il_error *failure) {
    if (failure->status == IL_ECANCELLED) return;
    il_arena *arena = call->arena;
    const char *environment = execution->plan->request.environment->name;
    const int64_t now = il_now();
    il_model_outcomes outcomes = {0};
    il_alarms alarms = {0};
    bool has_culprit = false;
    for (size_t i = 0; i < execution->plan->count; i++) {
        const il_task *task = &execution->tasks[i];
        const char *name = task->step->model->name;
        const bool failed = task->outcome == IL_FAILED,
                   ok = task->is_sound && execution->has_published;
        if (!task->reports) continue;
        has_culprit |= failed;
        if (failed || ok)
            IL_PUSH(arena, alarms, failed ? failure_of(arena, task) : (il_alarm){name, ""});
        if (failed || ok) il_alarms_of_checks(arena, task->checks, &alarms);
        const il_action action = task->step->action;
        if (ok &&
            (action == IL_ACTION_NOTHING || action == IL_ACTION_CHECK || action == IL_ACTION_KEEP))
            continue;
        const il_entry *entry = task->step->entry;
        const bool deploys = !entry || (!execution->plan->request.published_only &&
                                        !il_entry_publishes(entry, task->step->model));
        IL_PUSH(arena, outcomes,
                {name, ok ? "ok" : il_outcome_name(failed ? IL_FAILED : IL_SKIPPED), task->duration,
                 task->rows.inserted + task->rows.updated + task->rows.deleted, now, ok ? now : 0,
                 execution->run,
                 deploys ? il_model_as_tried(arena, task->step->model)
                         : il_entry_as_tried(arena, entry),
                 deploys});
    }
    if (!has_culprit)
        IL_PUSH(arena, alarms,
                failure->status ? failure_of_run(arena, failure) : (il_alarm){"", ""});
    if (!failure->status && execution->plan->request.removes)
        il_alarms_of_removals(call, environment, &alarms);
    il_error err = {0};
    if (il_outcomes_store(call->state, arena, environment, outcomes, &err) != IL_OK)
        il_warn(&call->events, "the models' outcomes were not stored: %s", err.message);
    il_error_clear(&err);
    il_alert(call, environment, execution->run, alarms);
}

void il_note_refused_run(il_call *call, const char *environment) {
    il_alarm found = {"", "", "failure", "the run was refused: its plan needs --force"};
    il_alert(call, environment, call->run, (il_alarms){&found, 1});
}

void il_note_early_failure(il_call *call, const il_error *failure) {
    const il_status status = failure->status;
    if (!call->config || status == IL_EBUSY || status == IL_ECANCELLED) return;
    /* Whoever typed the command reads these. Nobody waits for a queued run. */
    if (!call->run && (status == IL_EUSAGE || status == IL_ENOTFOUND || status == IL_EREFUSED))
        return;
    il_alarm found = failure_of_run(call->arena, failure);
    il_alert(call, il_lower(call->arena, call->environment ? call->environment : IL_PRODUCTION),
             call->run, (il_alarms){&found, 1});
}
