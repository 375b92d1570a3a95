/* Fires schedules. It also reads the keys again, since another machine may share the state. */
#include "base/clock.h"
#include "daemon/duties.h"

void il_scheduler_clear(il_scheduler *scheduler) {
    il_snapshot_release(scheduler->snapshot);
    il_arena_free(scheduler->arena);
    *scheduler = (il_scheduler){.daemon = scheduler->daemon};
}

static il_status follow_publication(il_scheduler *scheduler, il_error *err) {
    il_daemon *daemon = scheduler->daemon;
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    if (snapshot == scheduler->snapshot) {
        il_snapshot_release(snapshot);
        return IL_OK;
    }
    il_scheduler_clear(scheduler);
    scheduler->snapshot = snapshot;
    scheduler->arena = il_arena_new();
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    return il_daemon_return_state(
        daemon, il_timers_load(state, scheduler->arena, snapshot->published,
                               daemon->options.environment, &scheduler->timers, err));
}

static il_status fire(il_daemon *daemon, il_timer *timer, int64_t now, il_error *err) {
    il_arena *arena = il_arena_new();
    il_timer_advance(timer, now);
    il_status status = il_daemon_enqueue(daemon, arena, (il_models){&timer->model, 1}, "schedule",
                                         &timer->fired, err);
    il_arena_free(arena);
    return status;
}

static il_status tick(il_scheduler *scheduler, int64_t *pause, il_error *err) {
    il_daemon *daemon = scheduler->daemon;
    IL_TRY(il_daemon_reload_keys(daemon, err));
    /* Another checkout may revoke one. */
    if (daemon->opened->config->state_url && *pause > IL_SECOND) *pause = IL_SECOND;
    if (!daemon->ready || !daemon->options.fires_schedules) return IL_OK;
    IL_TRY(follow_publication(scheduler, err));
    int64_t now = il_now();
    for (size_t i = 0; i < scheduler->timers.count; i++) {
        il_timer *timer = &scheduler->timers.items[i];
        if (timer->next <= now) IL_TRY(fire(daemon, timer, now, err));
        if (timer->next - now < *pause) *pause = timer->next - now;
    }
    *pause -= il_now() - now;
    return IL_OK;
}

int64_t il_scheduler_step(void *context) {
    il_scheduler *scheduler = context;
    int64_t pause = scheduler->daemon->options.interval;
    il_error err = {0};
    if (tick(scheduler, &pause, &err) == IL_OK) return pause;
    il_daemon_report(scheduler->daemon, &err);
    il_scheduler_clear(scheduler); /* the state knows which firings were stored */
    return scheduler->daemon->options.interval;
}
