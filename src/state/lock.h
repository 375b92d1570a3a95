/* The writers' locks. Each has one holder across processes, and is gone the instant that its
 * process dies. Where the state and all engines are servers, writers share the project: each locks
 * an environment, and they take short turns at the records. Otherwise one locks the project. */
#ifndef IL_STATE_LOCK_H
#define IL_STATE_LOCK_H

#include "base/cancel.h"
#include "base/events.h"
#include "state/state.h"

/* What gc locks in place of an environment. None can have this name. */
#define IL_SWEEPER "interlace"

typedef struct il_lock il_lock;

bool il_writers_share(const il_config *config);

/* Holds nothing yet. */
il_status il_lock_open(const il_config *config, const il_host *host, il_lock **lock, il_error *err);
/* Adds an environment, or for NULL the whole project. Fails with IL_EBUSY and the holder's PID: at
 * once, or with `queues` after a moment in line. */
il_status il_lock_take(il_lock *lock, const char *environment, bool queues, il_error *err);
/* Both of those for the whole project, without waiting. */
il_status il_lock_acquire(const il_config *config, const il_host *host, il_lock **lock,
                          il_error *err);
void il_lock_release(il_lock *lock);         /* takes NULL */
bool il_lock_is_shared(const il_lock *lock); /* other writers may be at work; takes NULL */

/* In its turn, no other writer claims or dooms a storage. Both do nothing if there is no need. */
il_status il_lock_take_turn(il_lock *lock, const il_cancel *cancel, const il_events *events,
                            il_error *err);
void il_lock_end_turn(il_lock *lock); /* takes NULL */

/* Marks a state as opened under the lock, which outlasts it. Where the lock can be lost, its
 * transactions that write fail from then on. */
void il_lock_cover(const il_lock *lock, il_state *state);
il_status il_state_verify_lock(il_state *state, il_error *err);
bool il_state_is_under_lock(const il_state *state);

/* At `state_url`, keeps other daemons out until `state` closes. */
il_status il_state_lock_daemon(il_state *state, il_error *err);
/* An SQL condition on a shared state: someone holds the environment that `expression` names. */
const char *il_sql_is_locked(il_arena *arena, const char *expression);
const char *il_sql_daemon_lives(il_arena *arena);

#endif
