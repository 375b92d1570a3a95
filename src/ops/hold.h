/* A rollback or a cancelled apply leaves the files ahead of an environment on purpose. A hold then
 * keeps a daemon's start from applying them, until they are edited or somebody applies them. */
#ifndef IL_OPS_HOLD_H
#define IL_OPS_HOLD_H

#include "ops/call.h"
#include "state/changes.h"

/* A rollback must work while the files do not load, so this only reads their bytes. */
void il_hold_after_rollback(il_changes *changes, const il_config *config, const char *environment);
/* `project` may be NULL. */
il_status il_hold_after_cancel(il_state *state, const il_config *config, const il_project *project,
                               const char *environment, il_error *err);
il_status il_holds_release(il_state *state, const char *environment, il_error *err);

/* Why the call's project is held back, such as "prod was rolled back"; or NULL. */
il_status il_hold_find(il_call *call, const il_environment *environment, const char **reason,
                       il_error *err);

#endif
