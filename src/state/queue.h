/* The durable queue: the runs that have a due time. A run keeps it until it is settled, so one that
 * a crash cut short is taken again. */
#ifndef IL_STATE_QUEUE_H
#define IL_STATE_QUEUE_H

#include "base/map.h"
#include "state/state.h"

typedef struct il_queued_run {
    int64_t id;
    const char *environment, *command;
    const il_value *request; /* for the operation that `command` names */
    const char *trigger;     /* "api", "schedule", "stream", or a kind of schedule */
    int64_t attempts, failures;
    bool coalesced; /* an equal run was waiting, and this is it */
} il_queued_run;

/* How far a schedule or a stream has been acted on. */
typedef struct il_trigger_mark {
    const char *name;
    int64_t instant;
} il_trigger_mark;

/* Sets the run's id. `mark`, if given, is stored in the same transaction. */
il_status il_queue_add(il_state *state, il_arena *arena, il_queued_run *run,
                       const il_trigger_mark *mark, il_error *err);
il_status il_trigger_mark_store(il_state *state, const char *environment,
                                const il_trigger_mark *mark, il_error *err);
/* Fills a map from names to il_trigger_mark. */
il_status il_trigger_marks_load(il_state *state, il_arena *arena, const char *environment,
                                il_map *marks, il_error *err);

/* `first_due` is INT64_MAX when none waits. */
il_status il_queue_peek(il_state *state, il_arena *arena, int64_t *waiting, int64_t *first_due,
                        il_error *err);
/* Marks the oldest run that is due as running. The id is 0 if there is none. */
il_status il_queue_take(il_state *state, il_arena *arena, il_queued_run *run, il_error *err);

/* A taken run ends in one of these two. `failure` may be NULL. */
il_status il_queue_settle(il_state *state, il_arena *arena, const il_queued_run *run,
                          const il_error *failure, il_error *err);
il_status il_queue_put_back(il_state *state, il_arena *arena, const il_queued_run *run,
                            const il_error *failure, int64_t due, il_error *err);
/* Puts back what a dead daemon had taken. Only the lock's holder calls it. */
il_status il_queue_recover(il_state *state, il_error *err);

/* A waiting run is cancelled. A running one loses its retries, and is the caller's to interrupt.
 * `daemons_run` is the one that the calling daemon has in hand: 0 for none, -1 without a daemon. */
il_status il_queue_cancel(il_state *state, il_arena *arena, int64_t id, int64_t daemons_run,
                          bool *running, il_error *err);

#endif
