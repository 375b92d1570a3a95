/* A model's `timeout` and `retries`. */
#include "base/thread.h"
#include "exec/redact.h"
#include "exec/task.h"

static const int64_t FIRST_DELAY = IL_SECOND, LONGEST_DELAY = 60 * IL_SECOND, POLL = IL_SECOND / 50;

void il_work_start_clock(il_work *work) {
    work->cancel->deadline = work->model->timeout ? il_monotonic() + work->model->timeout : 0;
}

il_status il_work_stop_clock(il_work *work, il_status status, il_error *err) {
    const bool is_late = il_cancelled(work->cancel) && !il_cancelled(work->cancel->parent);
    work->cancel->deadline = 0;
    if (status == IL_OK || !is_late) return status;
    work->task->timed_out = true;
    il_error_set(err, IL_EREFUSED, (il_location){0}, "it was stopped at its timeout of %s",
                 il_duration_format(work->arena, work->model->timeout));
    if (work->model->language == IL_LANGUAGE_PYTHON)
        il_hint(err, "`interlace logs %d %s` shows how far it got", (int)work->execution->run,
                work->model->name);
    return IL_EREFUSED;
}

/* A failed check or a wrong definition would fail again. */
static bool may_pass(const il_work *work, il_status status) {
    return !work->is_unsettled && (work->task->timed_out || status == IL_EENGINE ||
                                   status == IL_EPYTHON || status == IL_EIO || status == IL_EBUSY);
}

static void announce(il_work *work, il_error *failure, int64_t delay) {
    il_redact_error(work->execution->warehouse->config, failure);
    const char *text = il_format(work->arena, "failed, and is tried again in %s: %s",
                                 il_duration_format(work->arena, delay), failure->message);
    il_warn(work->execution->warehouse->events, "model \"%s\" %s", work->model->name, text);
    il_value *lines = il_list(work->arena), *line = il_add_object(lines);
    il_put_int(line, "time", il_now());
    il_put_string(line, "text", text);
    il_work_log(work, lines);
    il_error_clear(failure);
}

/* The connections may be what broke. */
static il_status start_afresh(il_work *work, il_build *build, il_error *err) {
    il_task *task = work->task;
    for (size_t i = 0; i < work->execution->warehouse->config->engines.count; i++) {
        il_disconnect(work->connections[i]);
        work->connections[i] = NULL;
    }
    *work = (il_work){work->execution, work->connections, work->cancel, task,
                      work->step,      work->model,       work->arena};
    work->step->build = build;
    task->checks = NULL;
    task->timed_out = false;
    il_storage *storage = work->step->action == IL_ACTION_BUILD ? task->new_build->storage : NULL;
    if (!storage || storage->ready) return IL_OK;
    task->rows = (il_row_counts){0};
    storage->rows = 0;
    storage->reads.count = 0;
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, work->model->engine, &connection, err));
    return il_relation_drop(connection, &storage->table, storage->kind == IL_STORED_VIEW, err);
}

il_status il_work_attempt(il_work *work, il_status (*attempt)(il_work *, il_error *),
                          il_error *err) {
    il_build *build = work->step->build;
    il_status status = attempt(work, err);
    int64_t delay = FIRST_DELAY;
    for (int64_t left = work->model->retries; status != IL_OK && left; left--) {
        status = il_work_stop_clock(work, status, err);
        if (!may_pass(work, status) || il_cancelled(work->cancel)) break;
        announce(work, err, delay);
        for (int64_t waited = 0; waited < delay; waited += POLL) {
            IL_TRY(il_cancel_check(work->cancel, err));
            il_sleep(POLL);
        }
        delay = delay * 2 < LONGEST_DELAY ? delay * 2 : LONGEST_DELAY;
        il_work_start_clock(work);
        status = start_afresh(work, build, err);
        if (status == IL_OK) status = attempt(work, err);
    }
    return status;
}
