/* What apply would do, from the state alone. */
#include "ops/definition_diffs.h"
#include "ops/head_start.h"
#include "ops/planning.h"

static const il_option option_details = {"details", IL_OPTION_FLAG,
                                         "In JSON, add the diffs of settings, checks and seeds"};

static il_status run(il_call *call, il_error *err) {
    il_planning planning = {0};
    IL_TRY(il_read_records_ahead(call, err));
    IL_TRY(il_call_plan(call, &planning, err));
    il_call_warn(call, planning.plan->warnings);
    const il_strings open = call->records->unsettled;
    if (!call->daemon_stops && (il_strings_have(open, "") || il_strings_have(open, IL_PRODUCTION) ||
                                il_strings_have(open, planning.plan->request.environment->name)))
        il_warn(
            &call->events,
            "another command is committing, or died while it was; this plan may not show its work");
    call->result = il_describe_plan(call->arena, planning.plan);
    if (!il_get_bool(call->request, "details")) return IL_OK;
    return il_add_definition_diffs(call, planning.plan->request.environment, call->result, err);
}

const il_operation il_op_plan = {
    .name = "plan",
    .summary = "Show what apply would change, and why",
    .shape = IL_PLAN_SHAPE,
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&il_option_environment, &il_option_select, &il_option_exclude,
                                   &il_option_forward_only, &il_option_full_refresh,
                                   &option_details, &il_option_var, NULL},
    .run = run,
};
