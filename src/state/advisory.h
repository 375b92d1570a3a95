/* The locks of a state in Postgres, which its session holds. Private to src/state. */
#ifndef IL_STATE_ADVISORY_H
#define IL_STATE_ADVISORY_H

#include "state/backend.h"

typedef enum il_advisory {
    IL_WHOLE_PROJECT,
    IL_SHARE_OF_PROJECT,
    IL_ENVIRONMENT,
    IL_TURN,
    IL_DAEMON,
} il_advisory;

/* `name` is the environment's. If the lock is not had in time, this names its `holder`. */
il_status il_advisory_take(il_state *state, il_advisory lock, const char *name, int milliseconds,
                           const char **holder, il_error *err);
void il_advisory_end_turn(il_state *state);
/* Fails if the session that held the project for this state no longer does. */
il_status il_advisory_verify(il_state *state, il_error *err);

#endif
