/* Finds the errors that a build would meet, and builds nothing. */
#include "ops/binding.h"
#include "ops/head_start.h"
#include "ops/planning.h"

static il_status run(il_call *call, il_error *err) {
    bool *selected = NULL;
    il_environment *environment = NULL;
    IL_TRY(il_open_engine_ahead(call, err));
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(il_call_environment(call, &environment, err));
    IL_TRY(il_call_engines(call, err));
    il_error refusal = {0}; /* such as of a model that reads a deleted one's view, which binds */
    il_call_plan(call, &(il_planning){0}, &refusal);
    il_error_append(err, &refusal);

    il_validation work = il_validation_open(call, environment, err);
    il_bind_models(&work, selected);
    il_validation_close(&work);
    IL_TRY(il_cancel_check(call->cancel, err));
    call->result = il_object(call->arena);
    il_put(call->result, "valid", work.valid);
    il_put(call->result, "invalid", work.invalid);
    il_put(call->result, "unchecked", work.unchecked);
    return err->status;
}

const il_operation il_op_validate = {
    .name = "validate",
    .summary = "Find errors in the models and checks without building",
    .shape = "{valid: array, invalid: array, unchecked: [{model: string, reason: string}]}",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
};
