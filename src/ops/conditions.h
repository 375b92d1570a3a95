/* The schedules that wait for something to happen: watch, after, on_change and fresh. */
#ifndef IL_OPS_CONDITIONS_H
#define IL_OPS_CONDITIONS_H

#include "ops/call.h"
#include "state/queue.h"

typedef struct il_conditions {
    il_call *call;
    const il_environment *environment;
    il_map marks, outcomes;
    bool awaits_files; /* some were still being written */
} il_conditions;

il_status il_conditions_open(il_call *call, il_conditions *conditions, il_error *err);
/* Sets `seen`, for the caller to store, if the model is due; otherwise it stays without a name. */
il_status il_condition_look(il_conditions *conditions, const il_model *model, il_trigger_mark *seen,
                            il_error *err);

#endif
