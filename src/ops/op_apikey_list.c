#include "ops/operation.h"
#include "state/api_keys.h"

static il_status run(il_call *call, il_error *err) {
    il_api_keys keys;
    IL_TRY(il_call_state(call, err));
    IL_TRY(il_api_keys_load(call->state, call->arena, &keys, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < keys.count; i++)
        il_add(call->result, il_api_key_to_value(call->arena, &keys.items[i]));
    return IL_OK;
}

const il_operation il_op_apikey_list = {
    .name = "apikey_list",
    .summary = "List the keys of the HTTP API",
    .shape = "[{" IL_KEY_FIELDS "}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){NULL},
    .run = run,
    .administers = true,
};
