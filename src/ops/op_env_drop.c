/* Drops an environment's views and generations. Its builds stay until gc. */
#include "exec/drop.h"
#include "ops/operation.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "The environment", "NAME",
                                      .required = true},
                       option_force = {"force", IL_OPTION_FLAG, "Drop it even if it is prod"};

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    IL_TRY(il_call_existing_environment(call, "name", &environment, err));
    if (il_equal(environment->name, IL_PRODUCTION) && !il_get_bool(call->request, "force")) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "dropping prod takes away every view that its readers use");
        return il_hint(err, "add --force to do so");
    }
    IL_TRY(il_drop_environment(call->warehouse, environment, err));
    call->result = il_object(call->arena);
    il_put_string(call->result, "environment", environment->name);
    il_put_int(call->result, "views", il_environment_views(environment));
    return IL_OK;
}

const il_operation il_op_env_drop = {
    .name = "env_drop",
    .summary = "Drop an environment and its views",
    .shape = "{environment: string, views: integer}",
    .effect = IL_WRITES,
    .options = (const il_option *const[]){&option_name, &option_force, NULL},
    .run = run,
};
