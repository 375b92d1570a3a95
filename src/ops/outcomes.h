/* Records how each model fared in a run, and raises or ends the alerts that follow. */
#ifndef IL_OPS_OUTCOMES_H
#define IL_OPS_OUTCOMES_H

#include "exec/execute.h"
#include "ops/call.h"

/* `failure` is the run's, and empty if it succeeded. */
void il_note_execution(il_call *call, const il_execution *execution, const il_error *failure);
/* For a deployment that failed before it had a plan. */
void il_note_early_failure(il_call *call, const il_error *failure);
/* A refresh that stopped at the gate, with nobody to ask. */
void il_note_refused_run(il_call *call, const char *environment);

#endif
