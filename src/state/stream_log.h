/* The stream log: events between their acknowledgement and the warehouse, and for their retention
 * after that. A handle is for one thread at a time, and only one handle appends.
 *
 * Each batch has a stamp, the instant of its arrival, and no two are alike. The warehouse's
 * watermark is a stamp, not an offset: a log that was lost or restored from a backup gives out old
 * offsets again, but never old stamps. */
#ifndef IL_STATE_STREAM_LOG_H
#define IL_STATE_STREAM_LOG_H

#include "engine/engine.h"
#include "state/stream_event.h"

enum { IL_MAX_ADDED_FIELDS = 200 };

typedef struct il_stream_log il_stream_log;

/* Refuses a newer format and a foreign file. Read-only access to a missing log finds it empty. */
il_status il_stream_log_open(const il_config *config, il_access access, il_stream_log **log,
                             il_error *err);
void il_stream_log_close(il_stream_log *log); /* takes NULL */

typedef struct il_log_event {
    const char *key; /* or NULL */
    size_t end;      /* in `bytes`, where the next event starts */
} il_log_event;

typedef struct il_log_events {
    il_buf bytes;
    IL_VEC(il_log_event) events;
} il_log_events;

/* One request's events, which are stored whole or not at all. */
typedef struct il_append {
    const il_stream *stream;
    il_log_events valid, quarantined;
    il_strings added_fields; /* those that the stream does not declare */

    int64_t accepted, deduplicated, last_offset;
    il_error refusal; /* IL_EBUSY for too large a backlog, IL_EDATA for too many added fields */
    struct il_append *next;
} il_append;

/* Stores a list of appends with one sync of the disk. If this fails, none was stored. */
il_status il_stream_log_append(il_stream_log *log, il_append *first, int64_t largest_backlog,
                               il_error *err);

/* How far an outside source has been stored: up to the change `number` of the transaction
 * `commit`, and all that lies before `reached`. */
typedef struct il_source_position {
    int64_t commit, number, reached;
} il_source_position;

/* `source` is a name that no stream can have. An unknown one is at zero. */
il_status il_stream_log_position(il_stream_log *log, const char *source,
                                 il_source_position *position, il_error *err);
/* Stores events without keys, and the position, in one commit. Any handle may. */
il_status il_stream_log_append_at(il_stream_log *log, il_append *append, int64_t largest_backlog,
                                  const char *source, il_source_position position, il_error *err);

/* A place between two batches. `offset` and `bytes` count all that came before it. */
typedef struct il_log_position {
    int64_t offset, stamp, bytes;
} il_log_position;

typedef struct il_stream_progress {
    il_log_position head, flushed;
} il_stream_progress;

il_status il_stream_log_progress(il_stream_log *log, const char *stream,
                                 il_stream_progress *progress, il_error *err);

typedef struct il_log_batch {
    il_log_position end;
    int64_t count;
    il_event_reader events;
} il_log_batch;

typedef IL_VEC(il_log_batch) il_log_batches;

/* The next few megabytes of batches with stamps after `after` and up to `until`. */
il_status il_stream_log_read(il_stream_log *log, il_arena *arena, const char *stream, int64_t after,
                             int64_t until, il_log_batches *batches, il_error *err);
/* The last batches, oldest first, which hold at least `count` events if the log does. */
il_status il_stream_log_tail(il_stream_log *log, il_arena *arena, const char *stream, int64_t count,
                             il_log_batches *batches, il_error *err);

il_status il_stream_log_mark_flushed(il_stream_log *log, const char *stream,
                                     il_log_position flushed, il_error *err);
/* Drops flushed batches that are older than the stream's retention. */
il_status il_stream_log_trim(il_stream_log *log, const il_stream *stream, il_error *err);

#endif
