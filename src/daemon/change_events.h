/* Turns the changes of Postgres's rows into a stream's events. */
#ifndef IL_DAEMON_CHANGE_EVENTS_H
#define IL_DAEMON_CHANGE_EVENTS_H

#include "daemon/daemon.h"
#include "engine/postgres/slot.h"
#include "state/stream_log.h"

typedef struct il_change_writer {
    il_daemon *daemon;
    il_arena *arena; /* lasts as long as the slot */
    il_slot *slot;
    const il_stream *stream;
    const char *subject; /* for messages */
    il_map *warned;
} il_change_writer;

il_status il_change_write(const il_change_writer *writer, const il_row_change *change,
                          il_append *append, il_error *err);

#endif
