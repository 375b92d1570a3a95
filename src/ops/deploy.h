/* What apply, run and restate share: plan, pass the gate, execute, and log the run. */
#ifndef IL_OPS_DEPLOY_H
#define IL_OPS_DEPLOY_H

#include "exec/execute.h"
#include "ops/planning.h"

extern const il_option il_option_force, il_option_published_only, il_option_keep_going;

#define IL_DEPLOY_OPTIONS                                                                          \
    &il_option_environment, &il_option_select, &il_option_exclude, &il_option_force,               \
        &il_option_forward_only, &il_option_parallelism, &il_option_var, &il_option_wait

/* `wanted` says what to refresh. */
il_status il_deploy(il_call *call, const char *command, il_plan_request wanted, il_error *err);

/* The same for these models, by index, whatever the request selects. */
il_status il_deploy_selected(il_call *call, const char *command, il_plan_request wanted,
                             const bool *selected, il_error *err);

/* From the request's `start` and `end`. */
il_status il_requested_windows(const il_call *call, il_window_request *windows, il_error *err);

/* Adds each task's outcome to the result of a deployment, and gives the report for the run log. */
il_value *il_describe_execution(il_value *result, const il_execution *execution);

#endif
