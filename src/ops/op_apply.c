/* Deploys definitions. */
#include "ops/deploy.h"

static const il_option option_expect = {
    "expect", IL_OPTION_TEXT, "Refuse unless the plan has this digest, from `plan`", "DIGEST"};

static il_status run(il_call *call, il_error *err) {
    return il_deploy(call, "apply", (il_plan_request){0}, err);
}

const il_operation il_op_apply = {
    .name = "apply",
    .summary = "Build changed models, check them, and publish",
    .shape = IL_DEPLOYMENT_SHAPE,
    .effect = IL_WRITES,
    .aftermath = IL_AFTER_DEPLOYMENT,
    .options = (const il_option *const[]){IL_DEPLOY_OPTIONS, &il_option_full_refresh,
                                          &option_expect, NULL},
    .run = run,
};
