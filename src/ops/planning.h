/* Gathers what the planner needs for a request, from the files, the state and the warehouse. */
#ifndef IL_OPS_PLANNING_H
#define IL_OPS_PLANNING_H

#include "ops/operation.h"
#include "plan/plan.h"

extern const il_option il_option_forward_only, il_option_full_refresh, il_option_removed;

typedef struct il_planning {
    /* The caller may set the environment, what to refresh, and `selected` by index in the call's
     * project. What it leaves empty comes from the request. */
    il_plan_request request;
    const bool *selected;

    il_map stream_versions;
    const il_plan *plan;
} il_planning;

/* In a call that writes, the plan also knows which tables the engines have lost. */
il_status il_call_plan(il_call *call, il_planning *planning, il_error *err);

/* The call's project, with the environment's definitions of the models that were edited or deleted.
 * NULL if there are none, or they do not load; then no edit is seen through. */
const il_project *il_published_project(il_call *call, const il_environment *environment);

/* {environment, generation, digest, needs_force, changes, steps, transfers, behind} */
il_value *il_describe_plan(il_arena *arena, const il_plan *plan);

#endif
