/* An environment's generations, newest first. */
#include "base/clock.h"
#include "ops/operation.h"
#include "state/load.h"

enum { USUAL_LIMIT = 50 };

static const il_option option_name = {"name", IL_OPTION_TEXT, "The environment (default: prod)",
                                      "NAME"},
                       option_limit = {"limit", IL_OPTION_INTEGER, "How many to list (default: 50)",
                                       "N"};

static il_status run(il_call *call, il_error *err) {
    const int64_t limit = il_get_int(call->request, "limit", USUAL_LIMIT);
    if (limit < 1) return il_fail(err, IL_EUSAGE, "the limit must be at least 1");
    il_environment *environment = NULL;
    il_generations generations;
    IL_TRY(il_call_existing_environment(call, "name", &environment, err));
    IL_TRY(
        il_generations_load(call->state, call->arena, environment->name, limit, &generations, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < generations.count; i++) {
        const il_generation *generation = &generations.items[i];
        il_value *value = il_add_object(call->result);
        il_put_int(value, "generation", generation->number);
        il_put_string(value, "published_at", il_time_format(call->arena, generation->published_at));
        il_put_string(value, "command", generation->command);
        il_put_int(value, "models", generation->models);
        il_put_int(value, "changed", generation->changed);
        il_put(value, "restores",
               generation->restores ? il_int(call->arena, generation->restores) : NULL);
        il_put_bool(value, "current", generation->number == environment->generation);
    }
    return IL_OK;
}

const il_operation il_op_env_history = {
    .name = "env_history",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_name, &option_limit, NULL},
    .run = run,
};
