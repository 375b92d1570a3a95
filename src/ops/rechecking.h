/* Runs checks against what an environment has published. */
#ifndef IL_OPS_RECHECKING_H
#define IL_OPS_RECHECKING_H

#include "exec/checks.h"
#include "ops/call.h"

/* Sets the call's result to theirs, and raises the alerts that follow. `selected` is by index. */
il_status il_recheck(il_call *call, const il_environment *environment, const bool *selected,
                     il_check_scope scope, il_error *err);

#endif
