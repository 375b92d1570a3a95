/* Moves events from the stream log into streams.<name> on the default engine, exactly once: rows
 * and the watermark commit together. The caller holds the writer's lock; threads take turns. */
#ifndef IL_EXEC_FLUSH_H
#define IL_EXEC_FLUSH_H

#include "state/stream_log.h"

typedef struct il_flusher {
    const il_config *config;
    il_engines *engines;
    il_stream_log *log;
    const il_cancel *cancel;
    const il_events *events;
} il_flusher;

typedef IL_VEC(il_stream) il_streams;

/* The project's streams, and the quarantines of those that have one. */
il_streams il_stream_tables(il_arena *arena, const il_project *project);

/* The columns that a stream's table starts with. */
il_columns il_stream_columns(il_arena *arena, const il_stream *stream, const il_dialect *dialect);

/* Makes or widens the table, and flushes all that the log held when the call began. */
il_status il_flush(const il_flusher *flusher, const il_stream *stream, il_error *err);
/* The same for all of a project's streams. Without any, it opens nothing. */
il_status il_flush_project(const il_project *project, il_engines *engines, const il_cancel *cancel,
                           const il_events *events, il_error *err);

/* Puts in `stamps`, for each stream, how far the default engine has it, from whichever machine. */
il_status il_flushed_stamps(il_connection *connection, il_arena *arena, il_map *stamps,
                            il_error *err);

#endif
