/* The writer's lock: one holder across processes, and gone the instant that its process dies. */
#ifndef IL_STATE_LOCK_H
#define IL_STATE_LOCK_H

#include "state/state.h"

typedef struct il_lock il_lock;

/* Never waits: fails with IL_EBUSY and the holder's PID. */
il_status il_lock_acquire(const il_config *config, const il_host *host, il_lock **lock,
                          il_error *err);
void il_lock_release(il_lock *lock); /* takes NULL */
/* Marks a state as opened under the lock, which outlasts it. Where the lock can be lost, its
 * transactions that write fail from then on. */
void il_lock_cover(const il_lock *lock, il_state *state);
bool il_state_is_under_lock(const il_state *state);

#endif
