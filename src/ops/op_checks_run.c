/* The project's checks, against what an environment has published. */
#include "ops/operation.h"
#include "ops/rechecking.h"

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    bool *selected = NULL;
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(il_call_existing_environment(call, "environment", &environment, err));
    return il_recheck(call, environment, selected, IL_CHECKS_ALL, err);
}

const il_operation il_op_checks_run = {
    .name = "checks_run",
    .summary = "Run the checks against what is published",
    .shape = "[{" IL_CHECK_FIELDS ", status: string}]",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
    .stores_findings = true,
};
