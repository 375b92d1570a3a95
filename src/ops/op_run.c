/* Deploys definitions, and refreshes data. */
#include "ops/deploy.h"

static const il_option option_changed = {"changed", IL_OPTION_FLAG,
                                         "Skip the models whose inputs are unchanged"},
                       option_start = {"start", IL_OPTION_TEXT,
                                       "Process no time window before this", "TIME"},
                       option_end = {"end", IL_OPTION_TEXT, "Process no time window from this on",
                                     "TIME"};

static il_status run(il_call *call, il_error *err) {
    il_plan_request wanted = {.refresh = true,
                              .changed_only = il_get_bool(call->request, "changed")};
    IL_TRY(il_requested_windows(call, &wanted.windows, err));
    return il_deploy(call, "run", wanted, err);
}

const il_operation il_op_run = {
    .name = "run",
    .summary = "Refresh the models' data",
    .shape = IL_DEPLOYMENT_SHAPE,
    .effect = IL_WRITES,
    .aftermath = IL_AFTER_DEPLOYMENT,
    .options = (const il_option *const[]){IL_DEPLOY_OPTIONS, &option_changed, &option_start,
                                          &option_end, &il_option_full_refresh,
                                          &il_option_published_only, &il_option_keep_going, NULL},
    .run = run,
};
