#include "state/queue.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"

/* Past this many starts, the run is taken to be what kills the process. */
enum { MOST_STARTS = 10 };

il_status il_trigger_mark_store(il_state *state, const char *environment,
                                const il_trigger_mark *mark, il_error *err) {
    return il_state_execute(state, err,
                            "INSERT INTO trigger_marks VALUES (%L, %L, %D) ON CONFLICT"
                            " (environment, name) DO UPDATE SET instant = excluded.instant",
                            environment, mark->name, mark->instant);
}

il_status il_trigger_marks_load(il_state *state, il_arena *arena, const char *environment,
                                il_map *marks, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT name, instant FROM trigger_marks WHERE environment = %L",
                          environment));
    *marks = il_map_new_exact(arena);
    for (size_t i = 0; i < rows.count; i++) {
        il_trigger_mark *mark = IL_NEW(arena, il_trigger_mark);
        *mark = (il_trigger_mark){il_cell(&rows, i, 0), il_cell_int(&rows, i, 1)};
        il_map_put(marks, mark->name, mark);
    }
    return IL_OK;
}

static il_status add(il_state *state, il_arena *arena, il_queued_run *run, il_error *err) {
    const char *request = il_json(arena, run->request);
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT id FROM runs WHERE due_at IS NOT NULL AND status = 'queued'"
                          " AND environment = %L AND command = %L AND request = %L",
                          run->environment, run->command, request));
    run->coalesced = rows.count > 0;
    if (!run->coalesced) {
        int64_t now = il_now();
        IL_TRY(il_state_execute(state, err,
                                "INSERT INTO runs (environment, command, status, queued_at, due_at,"
                                " request, triggered_by) VALUES (%L, %L, 'queued', %D, 0, %L, %L)",
                                run->environment, run->command, now, request, run->trigger));
        IL_TRY(il_state_query(state, arena, &rows, err, "SELECT max(id) FROM runs"));
    }
    run->id = il_cell_int(&rows, 0, 0);
    return IL_OK;
}

il_status il_queue_add(il_state *state, il_arena *arena, il_queued_run *run,
                       const il_trigger_mark *mark, il_error *err) {
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    il_status status = add(state, arena, run, err);
    if (status == IL_OK && mark) status = il_trigger_mark_store(state, run->environment, mark, err);
    return il_state_end(state, status, err);
}

il_status il_queue_peek(il_state *state, il_arena *arena, int64_t *waiting, int64_t *first_due,
                        il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT count(*), min(due_at) FROM runs"
                          " WHERE due_at IS NOT NULL AND status = 'queued'"));
    *waiting = il_cell_int(&rows, 0, 0);
    *first_due = *waiting ? il_cell_int(&rows, 0, 1) : INT64_MAX;
    return IL_OK;
}

static il_status take(il_state *state, il_arena *arena, il_queued_run *run, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT id, environment, command, triggered_by, attempts, failures,"
                          " request FROM runs WHERE due_at <= %D AND status = 'queued'"
                          " ORDER BY id LIMIT 1",
                          il_now()));
    if (!rows.count) return IL_OK;
    il_value *request = NULL;
    const char *text = il_cell(&rows, 0, 6);
    IL_TRY(il_json_parse(arena, text, strlen(text), &request, err));
    *run = (il_queued_run){.id = il_cell_int(&rows, 0, 0),
                           .environment = il_cell(&rows, 0, 1),
                           .command = il_cell(&rows, 0, 2),
                           .trigger = il_cell(&rows, 0, 3),
                           .attempts = il_cell_int(&rows, 0, 4) + 1,
                           .failures = il_cell_int(&rows, 0, 5),
                           .request = request};
    return il_state_execute(state, err,
                            "UPDATE runs SET status = 'running', attempts = %D, started_at = %D,"
                            " finished_at = NULL WHERE id = %D",
                            run->attempts, il_now(), run->id);
}

il_status il_queue_take(il_state *state, il_arena *arena, il_queued_run *run, il_error *err) {
    *run = (il_queued_run){0};
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, take(state, arena, run, err), err);
}

static const char *error_text(il_arena *arena, const il_error *failure) {
    return failure ? il_json(arena, il_error_to_value(arena, failure)) : NULL;
}

il_status il_queue_settle(il_state *state, il_arena *arena, const il_queued_run *run,
                          const il_error *failure, il_error *err) {
    const char *status = "succeeded";
    if (failure) status = failure->status == IL_ECANCELLED ? "cancelled" : "failed";
    return il_state_execute(state, err,
                            "UPDATE runs SET status = %L, error = %L, due_at = NULL,"
                            " finished_at = coalesce(finished_at, %D) WHERE id = %D",
                            status, error_text(arena, failure), il_now(), run->id);
}

il_status il_queue_put_back(il_state *state, il_arena *arena, const il_queued_run *run,
                            const il_error *failure, int64_t due, il_error *err) {
    /* One that was cancelled meanwhile has lost its due time, and stays out. */
    return il_state_execute(
        state, err,
        "UPDATE runs SET status = CASE WHEN due_at IS NULL THEN 'cancelled' ELSE 'queued' END,"
        " due_at = CASE WHEN due_at IS NOT NULL THEN %D END, failures = %D, error = %L"
        " WHERE id = %D",
        due, run->failures, error_text(arena, failure), run->id);
}

il_status il_queue_recover(il_state *state, il_error *err) {
    IL_TRY(il_state_execute(state, err,
                            "UPDATE runs SET due_at = NULL WHERE due_at IS NOT NULL AND (status ="
                            " 'succeeded' OR (status <> 'queued' AND attempts >= %d))",
                            MOST_STARTS));
    return il_state_execute(state, err,
                            "UPDATE runs SET status = 'queued' WHERE due_at IS NOT NULL");
}

static il_status cancel(il_state *state, il_arena *arena, int64_t id, int64_t daemons_run,
                        bool *running, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT status, due_at FROM runs WHERE id = %D",
                          id));
    if (!rows.count) return il_fail(err, IL_ENOTFOUND, "there is no run %" PRId64, id);
    const char *status = il_cell(&rows, 0, 0);
    *running = daemons_run >= 0 && il_equal(status, "running") &&
               (id == daemons_run || il_cell(&rows, 0, 1));
    if (*running)
        return il_state_execute(state, err, "UPDATE runs SET due_at = NULL WHERE id = %D", id);
    if (il_equal(status, "running")) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "run %" PRId64 " is not being carried out by a daemon on this machine", id);
        return il_hint(err, "interrupt the command that started it, or use that daemon's API");
    }
    if (!il_cell(&rows, 0, 1) || il_equal(status, "succeeded"))
        return il_fail(err, IL_EREFUSED, "run %" PRId64 " has already ended: %s", id, status);
    return il_state_execute(
        state, err, "UPDATE runs SET status = 'cancelled', due_at = NULL WHERE id = %D", id);
}

il_status il_queue_cancel(il_state *state, il_arena *arena, int64_t id, int64_t daemons_run,
                          bool *running, il_error *err) {
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, cancel(state, arena, id, daemons_run, running, err), err);
}
