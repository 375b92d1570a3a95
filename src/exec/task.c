#include "exec/task.h"

#include "base/clock.h"
#include "exec/confirm.h"
#include "exec/csv_sources.h"
#include "exec/late.h"
#include "exec/objects.h"
#include "exec/observe.h"
#include "exec/redact.h"
#include "plan/freshness.h"

/* A build that took this long is recorded at once, so that even a crash does not waste it. */
#define WORTH_RECORDING IL_SECOND

static il_value *task_event(il_arena *arena, const il_execution *execution, const il_task *task,
                            const char *type) {
    il_value *event = il_event_new(arena, type);
    il_put_int(event, "run", execution->run);
    il_put_string(event, "model", task->step->model->name);
    il_put_string(event, "action", il_action_name(task->step->action));
    return event;
}

void il_task_report(const il_execution *execution, const il_task *task) {
    if (!task->reports) return;
    il_arena *arena = il_arena_new();
    il_value *event = task_event(arena, execution, task, "model_finished");
    il_put_string(event, "status", il_outcome_name(task->outcome));
    il_put_float(event, "seconds", il_seconds(task->duration));
    if (il_task_has_rows(task)) il_put_row_counts(il_put_object(event, "rows"), task->rows);
    if (task->outcome == IL_FAILED) il_put(event, "error", il_error_to_value(arena, &task->error));
    il_emit(execution->warehouse->events, event);
    il_arena_free(arena);
}

/* For rows from earlier: a table's are checked only if these checks have not seen them. */
static il_status check_existing(il_work *work, il_error *err) {
    il_build *build = work->step->build;
    const il_model *model = work->model;
    if (!il_step_is_live(work->step) && il_has_passed(build->checked, model->checks_digest) &&
        !work->execution->plan->request.rechecks && !model->check_upstreams.count &&
        !il_step_checks_age(work->execution->plan, work->step))
        return IL_OK;
    il_status status = il_work_check_early(work, NULL, err);
    if (!build || (status != IL_OK && status != IL_ECHECK)) return status;
    if (status == IL_ECHECK || !work->task->owes_late_checks)
        build->checked = (il_checked){model->checks_digest, .failed = status == IL_ECHECK};
    work->task->unstored = true;
    return status;
}

static il_status keep_table(il_work *work, il_error *err) {
    il_step *step = work->step;
    step->build = work->task->new_build;
    if (step->keeps_up) {
        step->build->inputs = il_work_inputs(work);
        step->build->readings = il_late_readings(work);
    }
    work->task->unstored = true;
    return check_existing(work, err);
}

/* The builds that it reads are recorded first, so that a retry publishes what was delivered. No
 * other task runs beside a delivery. */
static il_status deliver(il_work *work, il_error *err) {
    il_execution *execution = work->execution;
    pthread_mutex_lock(&execution->lock);
    const il_status status =
        il_store_tasks(execution, execution->tasks, execution->plan->count, err);
    pthread_mutex_unlock(&execution->lock);
    IL_TRY(status);
    if (work->model->materialise == IL_MATERIALISE_FILE) return il_work_deliver_file(work, err);
    return (work->model->batch ? il_work_write_in_batches : il_work_write_in_place)(work, err);
}

static il_status build_after_all(il_work *work, il_error *err) {
    pthread_mutex_lock(&work->execution->lock);
    const il_status status = il_reserve_late_build(work->execution, work->task, err);
    pthread_mutex_unlock(&work->execution->lock);
    return status;
}

static il_status confirm_keeping(il_work *work, il_error *err) {
    il_step *step = work->step;
    const il_model *differing = NULL;
    IL_TRY(il_confirm_inputs(work, &differing, err));
    const bool same_sources = il_sources_same(step->build->sources, step->sources);
    step->keeps_up = !differing && same_sources;
    if (!differing) return IL_OK;
    const il_plan *plan = work->execution->plan;
    const bool is_delivery = il_model_storage_kind(work->model) == IL_STORED_DELIVERY;
    /* A run was asked to bring history up to date, which `apply` is not. */
    if (plan->request.refresh && plan->request.roles[work->model->index] == IL_SELECTED &&
        il_model_holds_history(work->model) && !is_delivery) {
        step->past = step->build;
        return build_after_all(work, err);
    }
    const bool rebuilds = il_step_may_be_rebuilt(plan, step);
    il_warn(work->execution->warehouse->events,
            "the columns that %s reads came out differently in %s, so it %s", work->model->name,
            differing->name, rebuilds ? "is rebuilt" : "is behind until `interlace run`");
    if (!rebuilds) return IL_OK;
    if (!is_delivery) return build_after_all(work, err);
    step->action = IL_ACTION_DELIVER;
    work->task->is_put_off = true;
    return IL_OK;
}

/* The plan counted on its upstreams' rows, which are known only now. */
static il_status reconsider(il_work *work, il_error *err) {
    const il_step *step = work->step;
    if (step->action == IL_ACTION_KEEP && step->proposal) return confirm_keeping(work, err);
    if (step->action != IL_ACTION_REUSE || step->build->storage->kind == IL_STORED_DELIVERY ||
        il_build_is_current(work->arena, work->execution->plan, step, step->build))
        return IL_OK;
    return build_after_all(work, err);
}

static il_status act(il_work *work, il_error *err) {
    const il_step *step = work->step;
    if (il_step_writes(step)) IL_TRY(il_examine_csv_sources(work, work->model, err));
    if (il_step_writes(step) && !il_step_is_live(step)) IL_TRY(il_late_survey(work, err));
    if (work->model->batch && (step->action == IL_ACTION_BUILD || step->action == IL_ACTION_UPDATE))
        return il_work_write_in_batches(work, err);
    switch (step->action) {
    case IL_ACTION_BUILD: return il_work_build(work, err);
    case IL_ACTION_UPDATE: return il_work_write_in_place(work, err);
    case IL_ACTION_DELIVER: return deliver(work, err);
    case IL_ACTION_KEEP: return keep_table(work, err);
    default: return check_existing(work, err);
    }
}

static il_status perform(il_work *work, il_error *err) {
    il_step *step = work->step;
    if (step->only_if_changed && il_refresh_is_idle(work->arena, work->execution->plan, step)) {
        step->action = IL_ACTION_NOTHING;
        step->build = step->entry->build;
    }
    IL_TRY(reconsider(work, err));
    if (work->task->is_put_off) return IL_OK;
    const bool aligns = il_objects_in_doubt(work);
    if (aligns && step->action == IL_ACTION_UPDATE) IL_TRY(il_objects_align(work, false, err));
    IL_TRY(il_work_attempt(work, act, err));
    return aligns ? il_objects_align(work, true, err) : IL_OK;
}

static il_work begin_work(il_execution *execution, il_task *task, il_hands *hands) {
    il_arena *arena = il_arena_new();
    il_work work = {execution,  hands->connections, &hands->cancel, task,
                    task->step, task->step->model,  arena};
    il_work_start_clock(&work);
    return work;
}

static void end_work(il_work *work, il_status status, int64_t began) {
    il_execution *execution = work->execution;
    il_task *task = work->task;
    task->duration += il_monotonic() - began;
    status = il_work_stop_clock(work, status, &task->error);
    if (status == IL_OK) {
        task->outcome = IL_SUCCEEDED;
    } else if (il_cancelled(execution->warehouse->cancel)) {
        task->outcome = IL_INTERRUPTED;
    } else {
        task->outcome = IL_FAILED;
        if (status == IL_EENGINE)
            il_model_hint_reference(execution->plan->request.project, work->model, &task->error);
        il_error_locate(&task->error, work->model->location);
        il_error_prefix(&task->error, "model \"%s\"", work->model->name);
        il_redact_error(execution->warehouse->config, &task->error);
    }
    if (status != IL_OK) task->owes_late_checks = false;
    if (!task->owes_late_checks) il_task_report(execution, task);
    il_arena_free(work->arena);
}

void il_task_run(il_execution *execution, il_task *task, il_hands *hands) {
    const int64_t began = il_monotonic();
    il_work work = begin_work(execution, task, hands);
    il_step *step = task->step;
    il_status status = IL_OK;
    task->started = began - execution->started;
    if (task->reports) {
        il_emit(execution->warehouse->events,
                task_event(work.arena, execution, task, "model_started"));
        /* Looked at before they are read, so that a change in between is seen by the next run. */
        step->sources = il_observe_sources(work.arena, execution->host->root, work.model,
                                           execution->stream_versions);
        step->sources.digest = il_execution_keep(execution, step->sources.digest);
        status = perform(&work, &task->error);
    }
    if (task->is_put_off) {
        il_arena_free(work.arena);
        return;
    }
    if (status == IL_OK)
        step->version =
            il_execution_keep(execution, il_step_version(work.arena, execution->plan, step));
    if (status == IL_OK && il_step_writes(step)) {
        const bool is_new = step->action == IL_ACTION_BUILD;
        if (is_new) step->build->duration = il_monotonic() - began;
        pthread_mutex_lock(&execution->lock);
        if (!is_new || step->build->duration >= WORTH_RECORDING)
            status = il_store_tasks(execution, task, 1, &task->error);
        pthread_mutex_unlock(&execution->lock);
    }
    end_work(&work, status, began);
}

void il_task_run_late_checks(il_execution *execution, il_task *task, il_hands *hands) {
    const int64_t began = il_monotonic();
    il_work work = begin_work(execution, task, hands);
    il_build *build = task->step->build;
    il_status status = il_work_check(&work, IL_CHECKS_LATE, NULL, &task->error);
    if (build && (status == IL_OK || status == IL_ECHECK)) {
        build->checked = (il_checked){work.model->checks_digest, .failed = status != IL_OK};
        task->unstored = true;
    }
    task->owes_late_checks = false;
    end_work(&work, status, began);
}
