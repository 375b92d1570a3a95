/* Takes a project's state from its SQLite file to `state_url`. */
#ifndef IL_STATE_MOVE_H
#define IL_STATE_MOVE_H

#include "state/state.h"

/* Copies every record in one transaction, into a state that has published nothing. The caller holds
 * the writer's lock of both. */
il_status il_state_copy(il_state *from, il_state *to, il_error *err);

#endif
