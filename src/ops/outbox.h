/* Notices on their way to the receivers under `notify`. Each is first a file, which needs no
 * database that might be the very thing that is down. python/interlace/_notify.py sends them. */
#ifndef IL_OPS_OUTBOX_H
#define IL_OPS_OUTBOX_H

#include "base/events.h"
#include "base/host.h"
#include "project/config.h"

typedef struct il_outbox {
    il_arena *arena;
    const il_config *config;
    const il_host *host;
    const il_events *events; /* for what goes wrong, which never fails the caller */
} il_outbox;

/* `items` is [{model, check, message}], in words that quote no row. `run` may be 0. */
void il_outbox_add(const il_outbox *outbox, const char *event, const char *environment, int64_t run,
                   const il_value *items);
/* Keeps how `subject` is, for later processes too, and returns whether that is news. */
bool il_outbox_remember(const il_outbox *outbox, const char *environment, const char *subject,
                        bool is_wrong);
/* The subjects that are wrong, as far as was told. */
il_strings il_outbox_remembered(const il_outbox *outbox, const char *environment);
/* Starts the sending of what is there. With `lingers`, it gives that a second to be done. */
void il_outbox_send(const il_outbox *outbox, bool lingers);

#endif
