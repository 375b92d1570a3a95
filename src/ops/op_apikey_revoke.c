#include "ops/operation.h"
#include "state/api_keys.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "The key's name", "NAME",
                                      .required = true};

static il_status run(il_call *call, il_error *err) {
    const char *name = il_get_string(call->request, "name");
    il_api_keys left;
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_api_key_revoke(call->state, call->arena, name, err));
    IL_TRY(il_api_keys_load(call->state, call->arena, &left, err));
    if (!left.count)
        il_warn(&call->events, "that was the last key: the API now answers anyone on this machine, "
                               "and nobody else");
    call->result = il_object(call->arena);
    il_put_string(call->result, "name", name);
    il_put_bool(call->result, "revoked", true);
    return IL_OK;
}

const il_operation il_op_apikey_revoke = {
    .name = "apikey_revoke",
    .summary = "Revoke a key, with effect at once",
    .shape = "{name: string, revoked: boolean}",
    .effect = IL_EDITS_STATE,
    .aftermath = IL_AFTER_KEYS_CHANGED,
    .options = (const il_option *const[]){&option_name, NULL},
    .run = run,
    .administers = true,
};
