#include "daemon/daemon.h"

#include "exec/redact.h"
#include "ops/triggers.h"

il_snapshot *il_daemon_snapshot(il_daemon *daemon) {
    pthread_mutex_lock(&daemon->mutex);
    il_snapshot *snapshot = il_snapshot_hold(daemon->published);
    pthread_mutex_unlock(&daemon->mutex);
    return snapshot;
}

/* Only the start-up and the one writer come here, so `published` cannot change under the reads. */
il_status il_daemon_republish(il_daemon *daemon, il_snapshot *files, il_error *err) {
    il_snapshot *previous = daemon->published, *snapshot = NULL;
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(
        daemon, il_snapshot_publish(files ? files : previous->files, previous, state,
                                    daemon->options.environment, &snapshot, err)));
    pthread_mutex_lock(&daemon->mutex);
    daemon->published = snapshot;
    pthread_mutex_unlock(&daemon->mutex);
    il_snapshot_release(previous);
    il_worker_wake(&daemon->scheduler);
    il_worker_wake(&daemon->drainer);
    il_worker_wake(&daemon->sentry);
    il_worker_wake(&daemon->capturer);
    return IL_OK;
}

/* The connection is the daemon's lock too, which it thus takes again after the server's restart. */
static il_status open_state(il_daemon *daemon, il_error *err) {
    const il_workspace *workspace = daemon->options.workspace;
    IL_TRY(il_state_open(daemon->opened->config, &workspace->host, IL_READ_WRITE, &daemon->state,
                         err));
    if (workspace->lock) il_lock_cover(workspace->lock, daemon->state);
    return il_state_lock_daemon(daemon->state, err);
}

il_status il_daemon_borrow_state(il_daemon *daemon, il_state **state, il_error *err) {
    pthread_mutex_lock(&daemon->state_mutex);
    const il_status status = daemon->state ? IL_OK : open_state(daemon, err);
    *state = daemon->state;
    return status == IL_OK ? IL_OK : il_daemon_return_state(daemon, status);
}

il_status il_daemon_return_state(il_daemon *daemon, il_status status) {
    if (status != IL_OK) {
        il_state_close(daemon->state);
        daemon->state = NULL;
    }
    pthread_mutex_unlock(&daemon->state_mutex);
    return status;
}

il_status il_daemon_reload_keys(il_daemon *daemon, il_error *err) {
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    il_arena *arena = il_arena_new(), *unused = arena;
    il_api_keys keys;
    il_status status = il_api_keys_load(state, arena, &keys, err);
    /* While the state is still borrowed, so that an older reading cannot follow a newer one. */
    if (status == IL_OK) {
        pthread_mutex_lock(&daemon->mutex);
        unused = daemon->keys_arena;
        daemon->keys_arena = arena;
        daemon->keys = keys;
        pthread_mutex_unlock(&daemon->mutex);
    }
    il_arena_free(unused);
    return il_daemon_return_state(daemon, status);
}

bool il_daemon_find_key(il_daemon *daemon, const char *digest, unsigned *scopes) {
    *scopes = 0;
    pthread_mutex_lock(&daemon->mutex);
    bool any = daemon->keys.count > 0;
    for (size_t i = 0; digest && i < daemon->keys.count; i++)
        if (il_equal(daemon->keys.items[i].digest, digest)) *scopes = daemon->keys.items[i].scopes;
    pthread_mutex_unlock(&daemon->mutex);
    return any;
}

void il_daemon_announce_queued(il_daemon *daemon, int64_t run, const char *trigger) {
    il_arena *arena = il_arena_new();
    il_value *event = il_event_new(arena, "run_queued");
    il_put_int(event, "run", run);
    il_put_string(event, "trigger", trigger);
    il_daemon_record(daemon, event);
    il_arena_free(arena);
    il_worker_wake(&daemon->runner);
}

il_status il_daemon_enqueue(il_daemon *daemon, il_arena *arena, il_models models,
                            const char *trigger, const il_trigger_mark *mark, il_error *err) {
    il_queued_run run = {.environment = daemon->options.environment,
                         .command = "run",
                         .request = il_refresh_request(arena, models),
                         .trigger = trigger};
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(daemon, il_queue_add(state, arena, &run, mark, err)));
    if (!run.coalesced) il_daemon_announce_queued(daemon, run.id, trigger);
    return IL_OK;
}

void il_daemon_record(il_daemon *daemon, const il_value *event) {
    il_arena *arena = il_arena_new();
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    il_value *masked = il_value_copy(arena, event);
    il_redact_value(snapshot->config, masked);
    il_journal_add(daemon->journal, masked);
    il_snapshot_release(snapshot);
    il_arena_free(arena);
}

void il_daemon_notice(il_daemon *daemon, const char *format, ...) {
    il_arena *arena = il_arena_new();
    il_value *event = il_event_new(arena, "notice");
    va_list arguments;
    va_start(arguments, format);
    il_put_string(event, "message", il_vformat(arena, format, arguments));
    va_end(arguments);
    il_emit(&daemon->options.log, event);
    il_arena_free(arena);
}

void il_daemon_report(il_daemon *daemon, il_error *failure) {
    il_arena *arena = il_arena_new();
    il_redact_error(daemon->opened->config, failure);
    il_value *event = il_event_new(arena, "failure");
    il_put(event, "error", il_error_to_value(arena, failure));
    il_emit(&daemon->options.log, event);
    il_daemon_record(daemon, event);
    il_arena_free(arena);
    il_error_clear(failure);
    il_worker_wake(&daemon->sentry);
}
