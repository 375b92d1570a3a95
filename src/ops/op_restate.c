/* A run that also rewrites the covered time windows of a range, and extracts from its start. */
#include "ops/deploy.h"

static const il_option
    option_start = {"start", IL_OPTION_TEXT,
                    "The start of the range, and the cursor of models that have one", "TIME",
                    .required = true},
    option_end = {"end", IL_OPTION_TEXT, "The end of the range, which is left out", "TIME"};

static il_status run(il_call *call, il_error *err) {
    il_plan_request wanted = {.refresh = true, .cursor = il_get_string(call->request, "start")};
    int64_t number = 0; /* only a cursor can start at one */
    wanted.windows.restate =
        !il_parse_int(wanted.cursor, &number) || il_get_string(call->request, "end");
    if (wanted.windows.restate) IL_TRY(il_requested_windows(call, &wanted.windows, err));
    return il_deploy(call, "restate", wanted, err);
}

const il_operation il_op_restate = {
    .name = "restate",
    .summary = "Process a range of time again",
    .shape = IL_DEPLOYMENT_SHAPE,
    .effect = IL_WRITES,
    .aftermath = IL_AFTER_DEPLOYMENT,
    .options = (const il_option *const[]){&option_start, &option_end, IL_DEPLOY_OPTIONS,
                                          &il_option_published_only, &il_option_keep_going, NULL},
    .run = run,
};
