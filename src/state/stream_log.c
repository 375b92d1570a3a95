#include "state/stream_log.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/fault.h"
#include "state/stream_keys.h"

enum { READ_BYTES = 16 << 20, LARGEST_BACKLOG_BYTES = 1 << 30, TRIMMED_AT_ONCE = 2000 };

struct il_stream_log {
    il_stream_file *file;
    il_stream_keys keys;
    int64_t last_stamp;
};

il_status il_stream_log_open(const il_config *config, il_access access, il_stream_log **log,
                             il_error *err) {
    il_stream_file *file = NULL;
    IL_TRY(il_stream_file_open(config->root, config->stream_path, access, &file, err));
    *log = il_heap_alloc(sizeof **log);
    (*log)->file = file;
    return IL_OK;
}

void il_stream_log_close(il_stream_log *log) {
    if (!log) return;
    il_stream_keys_forget(&log->keys);
    il_stream_file_close(log->file);
    free(log);
}

static il_log_position position_at(sqlite3_stmt *row, int column) {
    return (il_log_position){il_stream_file_int(row, column), il_stream_file_int(row, column + 1),
                             il_stream_file_int(row, column + 2)};
}

static il_stream_progress read_progress(il_stream_log *log, const char *stream) {
    sqlite3_stmt *row = il_stream_file_run(log->file,
                                           "SELECT head_offset, head_stamp, head_bytes,"
                                           " flushed_offset, flushed_stamp, flushed_bytes"
                                           " FROM streams WHERE name = ?",
                                           "t", stream);
    return (il_stream_progress){position_at(row, 0), position_at(row, 3)};
}

il_status il_stream_log_progress(il_stream_log *log, const char *stream,
                                 il_stream_progress *progress, il_error *err) {
    il_stream_file_begin(log->file, IL_READ_ONLY);
    *progress = read_progress(log, stream);
    return il_stream_file_end(log->file, err);
}

static il_status check_backlog(il_stream_log *log, const char *stream, int64_t largest,
                               il_error *err) {
    il_stream_progress progress = read_progress(log, stream);
    int64_t waiting = progress.head.offset - progress.flushed.offset;
    int64_t bytes = progress.head.bytes - progress.flushed.bytes;
    if (waiting < largest && bytes < LARGEST_BACKLOG_BYTES) return IL_OK;
    il_error_set(err, IL_EBUSY, (il_location){0},
                 "stream \"%s\" has %" PRId64 " events that wait for the warehouse, and the limit "
                 "is %" PRId64 " events or 1 GiB",
                 stream, waiting, largest);
    return il_hint(err, "nothing was stored: send the same request again shortly");
}

/* An acknowledged event must fit its table, so the columns are counted before it is stored. */
static il_status admit_fields(il_stream_log *log, const il_append *append, il_error *err) {
    if (!append->added_fields.count) return IL_OK;
    const char *stream = append->stream->name;
    il_stream_file_run(log->file, "SAVEPOINT fields", "");
    for (size_t i = 0; i < append->added_fields.count; i++)
        il_stream_file_run(log->file, "INSERT OR IGNORE INTO added_fields VALUES (?, ?)", "tt",
                           stream, append->added_fields.items[i]);
    sqlite3_stmt *row = il_stream_file_run(
        log->file, "SELECT count(*) FROM added_fields WHERE stream = ?", "t", stream);
    bool fits = il_stream_file_int(row, 0) <= IL_MAX_ADDED_FIELDS;
    if (!fits) il_stream_file_run(log->file, "ROLLBACK TO fields", "");
    il_stream_file_run(log->file, "RELEASE fields", "");
    if (fits) return IL_OK;
    il_error_set(err, IL_EDATA, (il_location){0},
                 "stream \"%s\" would gain more than %d undeclared fields", stream,
                 IL_MAX_ADDED_FIELDS);
    return il_hint(err, "declare them, or send them inside one field of type json");
}

static void store_head(il_stream_log *log, const char *name, il_log_position head) {
    il_stream_file_run(log->file,
                       "INSERT INTO streams (name, head_offset, head_stamp, head_bytes)"
                       " VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name) DO UPDATE"
                       " SET head_offset = ?2, head_stamp = ?3, head_bytes = ?4",
                       "tiii", name, head.offset, head.stamp, head.bytes);
}

/* Returns how many of the events were new. */
static int64_t store_batch(il_stream_log *log, const il_stream *stream,
                           const il_log_events *batch) {
    int64_t now = il_now(), count = 0;
    int64_t expires = stream->retention ? now + stream->retention : INT64_MAX;
    il_buf kept = il_buf_new(batch->bytes.arena), keys = il_buf_new(batch->bytes.arena);
    for (size_t i = 0, start = 0; i < batch->events.count; start = batch->events.items[i++].end) {
        const il_log_event *event = &batch->events.items[i];
        if (event->key && !il_stream_keys_claim(&log->keys, log->file, stream->name, event->key,
                                                now, expires, &keys))
            continue;
        il_buf_add(&kept, batch->bytes.text + start, event->end - start);
        count++;
    }
    if (!count) return 0;
    il_log_position head = read_progress(log, stream->name).head;
    log->last_stamp = now > log->last_stamp ? now : log->last_stamp + 1;
    head =
        (il_log_position){head.offset + count, log->last_stamp, head.bytes + (int64_t)kept.length};
    il_stream_file_run(log->file, "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "itiiiibb",
                       head.stamp, stream->name, head.offset, head.bytes, count,
                       keys.length ? expires : 0, &keys, &kept);
    store_head(log, stream->name, head);
    return count;
}

static il_status store(il_stream_log *log, il_append *append, int64_t largest_backlog,
                       il_error *err) {
    IL_TRY(check_backlog(log, append->stream->name, largest_backlog, err));
    IL_TRY(admit_fields(log, append, err));
    if (append->quarantined.events.count) {
        il_stream quarantine = il_quarantine_stream(append->valid.bytes.arena, append->stream);
        IL_TRY(check_backlog(log, quarantine.name, largest_backlog, err));
        store_batch(log, &quarantine, &append->quarantined);
    }
    append->accepted = store_batch(log, append->stream, &append->valid);
    append->deduplicated = (int64_t)append->valid.events.count - append->accepted;
    append->last_offset = read_progress(log, append->stream->name).head.offset;
    return IL_OK;
}

il_status il_stream_log_append(il_stream_log *log, il_append *first, int64_t largest_backlog,
                               il_error *err) {
    il_stream_file_begin(log->file, IL_READ_WRITE);
    il_stream_keys_prepare(&log->keys, log->file);
    log->last_stamp =
        il_stream_file_int(il_stream_file_run(log->file, "SELECT last_stamp FROM log", ""), 0);
    for (il_append *append = first; append; append = append->next)
        store(log, append, largest_backlog, &append->refusal);
    il_stream_file_run(log->file, "UPDATE log SET last_stamp = ?", "i", log->last_stamp);
    il_crash_point("stream_before_sync");
    il_status status = il_stream_file_end(log->file, err);
    il_crash_point("stream_after_sync");
    if (status != IL_OK) il_stream_keys_forget(&log->keys);
    return status;
}

/* A source's position is kept as a stream's head is. */
il_status il_stream_log_position(il_stream_log *log, const char *source,
                                 il_source_position *position, il_error *err) {
    il_stream_progress progress;
    IL_TRY(il_stream_log_progress(log, source, &progress, err));
    *position =
        (il_source_position){progress.head.stamp, progress.head.offset, progress.head.bytes};
    return IL_OK;
}

il_status il_stream_log_append_at(il_stream_log *log, il_append *append, int64_t largest_backlog,
                                  const char *source, il_source_position position, il_error *err) {
    il_stream_file_begin(log->file, IL_READ_WRITE);
    log->last_stamp =
        il_stream_file_int(il_stream_file_run(log->file, "SELECT last_stamp FROM log", ""), 0);
    if (!append->valid.events.count ||
        store(log, append, largest_backlog, &append->refusal) == IL_OK)
        store_head(log, source,
                   (il_log_position){position.number, position.commit, position.reached});
    il_stream_file_run(log->file, "UPDATE log SET last_stamp = ?", "i", log->last_stamp);
    il_stream_file_end(log->file, err);
    return il_error_append(err, &append->refusal);
}

#define SELECT_BATCHES "SELECT last_offset, stamp, last_byte, count, events FROM batches"

static il_log_batch batch_at(il_arena *arena, sqlite3_stmt *row) {
    const char *stored = sqlite3_column_blob(row, 4);
    size_t size = (size_t)sqlite3_column_bytes(row, 4);
    const char *bytes = il_strndup(arena, stored, size);
    return (il_log_batch){position_at(row, 0), il_stream_file_int(row, 3), {bytes, bytes + size}};
}

il_status il_stream_log_read(il_stream_log *log, il_arena *arena, const char *stream, int64_t after,
                             int64_t until, il_log_batches *batches, il_error *err) {
    *batches = (il_log_batches){0};
    il_stream_file_begin(log->file, IL_READ_ONLY);
    sqlite3_stmt *row = il_stream_file_run(
        log->file, SELECT_BATCHES " WHERE stream = ? AND stamp > ? AND stamp <= ? ORDER BY stamp",
        "tii", stream, after, until);
    for (int64_t bytes = 0; row && bytes < READ_BYTES; row = il_stream_file_next(log->file, row)) {
        il_log_batch batch = batch_at(arena, row);
        bytes += batch.events.end - batch.events.next + (int64_t)sizeof batch;
        IL_PUSH(arena, *batches, batch);
    }
    return il_stream_file_end(log->file, err);
}

il_status il_stream_log_tail(il_stream_log *log, il_arena *arena, const char *stream, int64_t count,
                             il_log_batches *batches, il_error *err) {
    il_log_batches newest_first = {0};
    il_stream_file_begin(log->file, IL_READ_ONLY);
    for (sqlite3_stmt *row = il_stream_file_run(
             log->file, SELECT_BATCHES " WHERE stream = ? ORDER BY stamp DESC", "t", stream);
         row && count > 0; row = il_stream_file_next(log->file, row)) {
        il_log_batch batch = batch_at(arena, row);
        count -= batch.count;
        IL_PUSH(arena, newest_first, batch);
    }
    *batches = (il_log_batches){0};
    while (newest_first.count) IL_PUSH(arena, *batches, newest_first.items[--newest_first.count]);
    return il_stream_file_end(log->file, err);
}

il_status il_stream_log_mark_flushed(il_stream_log *log, const char *stream,
                                     il_log_position flushed, il_error *err) {
    il_stream_file_begin(log->file, IL_READ_WRITE);
    il_stream_file_run(log->file,
                       "UPDATE streams SET flushed_offset = ?, flushed_stamp = ?, flushed_bytes = ?"
                       " WHERE name = ?",
                       "iiit", flushed.offset, flushed.stamp, flushed.bytes, stream);
    return il_stream_file_end(log->file, err);
}

il_status il_stream_log_trim(il_stream_log *log, const il_stream *stream, il_error *err) {
    int64_t expired = il_now() - stream->retention;
    /* In short transactions, so that appends go on between them. */
    for (bool more = stream->retention > 0; more;) {
        il_stream_file_begin(log->file, IL_READ_WRITE);
        int64_t flushed = read_progress(log, stream->name).flushed.stamp;
        il_stream_file_run(log->file,
                           "DELETE FROM batches WHERE stamp IN (SELECT stamp FROM batches"
                           " WHERE stream = ? AND stamp <= ? ORDER BY stamp LIMIT ?)",
                           "tii", stream->name, flushed < expired ? flushed : expired,
                           (int64_t)TRIMMED_AT_ONCE);
        more = il_stream_file_int(il_stream_file_run(log->file, "SELECT changes()", ""), 0) ==
               TRIMMED_AT_ONCE;
        IL_TRY(il_stream_file_end(log->file, err));
    }
    return IL_OK;
}
