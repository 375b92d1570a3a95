/* Flushes streams, and enqueues their readers.
 *
 * A mark in the state says up to where the readers were enqueued. It is compared with the log, not
 * with what this thread flushed, so neither a crash nor a flush by `apply` loses a refresh. */
#include "base/clock.h"
#include "base/hash.h"
#include "daemon/duties.h"
#include "daemon/job.h"
#include "daemon/troubles.h"
#include "exec/flush.h"

/* Events gather for this long after a flush, so that a busy stream is flushed in bulk. */
static const int64_t GATHERING = IL_SECOND / 5;
static const int64_t IDLE = 10 * IL_SECOND, LONGEST_RETRY = 30 * IL_SECOND;
static const char SUBJECT[] = "the flush of the stream ";

typedef struct il_watched_stream {
    il_stream stream;
    const char *subject; /* as a trouble */
    il_models readers;
    il_trigger_mark enqueued;
    bool has_table;
    int64_t retry_at, retry_delay;
} watched_stream;

static void forget_streams(il_drainer *drainer) {
    il_snapshot_release(drainer->snapshot);
    il_arena_free(drainer->arena);
    *drainer = (il_drainer){.daemon = drainer->daemon, .log = drainer->log};
}

void il_drainer_clear(il_drainer *drainer) {
    forget_streams(drainer);
    il_stream_log_close(drainer->log);
}

/* It holds the readers, since a new one lacks the events that came while it was being built. */
static const char *mark_name(il_arena *arena, const watched_stream *watched) {
    il_hash hash = il_hash_new();
    for (size_t i = 0; i < watched->readers.count; i++)
        il_hash_field(&hash, watched->readers.items[i]->name);
    return il_format(arena, "stream %s %s", il_lower(arena, watched->stream.name),
                     il_hash_finish(&hash, arena));
}

static il_status watch_streams(il_drainer *drainer, il_error *err) {
    il_daemon *daemon = drainer->daemon;
    il_arena *arena = drainer->arena = il_arena_new();
    il_streams tables = il_stream_tables(arena, drainer->snapshot->project);
    if (!tables.count) return IL_OK;
    if (!drainer->log)
        IL_TRY(il_stream_log_open(daemon->opened->config, IL_READ_WRITE, &drainer->log, err));
    il_state *state = NULL;
    il_map marks;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(
        daemon, il_trigger_marks_load(state, arena, daemon->options.environment, &marks, err)));
    for (size_t i = 0; i < tables.count; i++) {
        watched_stream *watched = IL_NEW(arena, watched_stream);
        watched->stream = tables.items[i];
        watched->subject = il_format(arena, "%s%s", SUBJECT, watched->stream.name);
        watched->readers =
            il_stream_readers(arena, drainer->snapshot->published, watched->stream.name);
        watched->enqueued.name = mark_name(arena, watched);
        const il_trigger_mark *mark = il_map_get(&marks, watched->enqueued.name);
        if (mark) watched->enqueued = *mark;
        IL_PUSH(arena, drainer->streams, watched);
    }
    return IL_OK;
}

static void retire_troubles(const il_drainer *drainer) {
    il_strings subjects = {0};
    for (size_t i = 0; i < drainer->streams.count; i++)
        IL_PUSH(drainer->arena, subjects, drainer->streams.items[i]->subject);
    il_troubles_retire(drainer->daemon, SUBJECT, subjects);
}

static void follow_publication(il_drainer *drainer) {
    il_snapshot *snapshot = il_daemon_snapshot(drainer->daemon);
    if (snapshot == drainer->snapshot) {
        il_snapshot_release(snapshot);
        return;
    }
    forget_streams(drainer);
    drainer->snapshot = snapshot;
    il_error err = {0};
    if (watch_streams(drainer, &err) == IL_OK) {
        retire_troubles(drainer);
        return;
    }
    il_daemon_report(drainer->daemon, &err);
    forget_streams(drainer);
}

/* The warnings are left to `apply`: here they would repeat at every flush. */
static void record_flush(void *daemon, const il_value *event) {
    if (!il_equal(il_get_string(event, "type"), "warning")) il_daemon_record(daemon, event);
}

static il_status enqueue_readers(il_daemon *daemon, watched_stream *watched, int64_t flushed,
                                 il_error *err) {
    if (flushed == watched->enqueued.instant || !watched->readers.count) return IL_OK;
    il_arena *arena = il_arena_new();
    il_status status = il_daemon_enqueue(daemon, arena, watched->readers, "stream",
                                         &(il_trigger_mark){watched->enqueued.name, flushed}, err);
    il_arena_free(arena);
    if (status == IL_OK) watched->enqueued.instant = flushed;
    return status;
}

/* A DuckLake's concurrent commits race, so there a flush takes its turn among the writers. */
static il_status flush(il_drainer *drainer, const il_stream *stream, il_error *err) {
    il_daemon *daemon = drainer->daemon;
    const il_flusher flusher = {daemon->opened->config, daemon->options.workspace->engines,
                                drainer->log, NULL, &(il_events){record_flush, daemon}};
    if (!flusher.config->default_engine->type->has_one_writer)
        return il_flush(&flusher, stream, err);
    il_job turn = {.outlasts_stop = true};
    il_status status = il_job_enter(daemon, &turn, true, err);
    if (status == IL_OK) status = il_flush(&flusher, stream, err);
    il_job_leave(&turn);
    return status;
}

static il_status drain(il_drainer *drainer, watched_stream *watched, bool *flushed, il_error *err) {
    il_daemon *daemon = drainer->daemon;
    il_stream_progress progress;
    IL_TRY(il_stream_log_progress(drainer->log, watched->stream.name, &progress, err));
    bool pending = progress.head.stamp != progress.flushed.stamp;
    if (pending || !watched->has_table) {
        IL_TRY(flush(drainer, &watched->stream, err));
        IL_TRY(il_stream_log_progress(drainer->log, watched->stream.name, &progress, err));
        watched->has_table = true;
        *flushed |= pending;
    } else {
        IL_TRY(il_stream_log_trim(drainer->log, &watched->stream, err));
    }
    return enqueue_readers(daemon, watched, progress.flushed.stamp, err);
}

static void back_off(il_daemon *daemon, watched_stream *watched) {
    daemon->flush_failures++;
    il_worker_wake(&daemon->sentry);
    watched->retry_delay = watched->retry_delay * 2 + IL_SECOND;
    if (watched->retry_delay > LONGEST_RETRY) watched->retry_delay = LONGEST_RETRY;
    watched->retry_at = il_monotonic() + watched->retry_delay;
}

int64_t il_drainer_step(void *context) {
    il_drainer *drainer = context;
    follow_publication(drainer);
    int64_t pause = drainer->snapshot ? IDLE : IL_SECOND;
    bool flushed = false;
    for (size_t i = 0; i < drainer->streams.count; i++) {
        watched_stream *watched = drainer->streams.items[i];
        il_error err = {0};
        if (watched->retry_at <= il_monotonic()) {
            if (drain(drainer, watched, &flushed, &err) == IL_OK)
                watched->retry_delay = 0;
            else
                back_off(drainer->daemon, watched);
            il_trouble_note(drainer->daemon, watched->subject, false, &err);
        }
        if (watched->retry_delay) pause = IL_SECOND;
    }
    if (flushed && !drainer->daemon->draining) il_sleep(GATHERING);
    return pause;
}
