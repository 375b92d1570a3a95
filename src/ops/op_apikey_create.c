/* Makes an API key. The result is the only place where its token ever shows. */
#include "ops/operation.h"
#include "state/api_keys.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "A name for the key", "NAME",
                                      .required = true};
static const il_option option_scope = {
    "scope", IL_OPTION_LIST, "read (the default), write or admin; repeat for several", "SCOPE"};

static il_status run(il_call *call, il_error *err) {
    il_api_key key = {.name = il_get_string(call->request, "name")};
    const char *token = NULL;
    IL_TRY(il_scopes_parse(call->arena, il_get_strings(call->arena, call->request, "scope"),
                           &key.scopes, err));
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_api_key_create(call->state, call->arena, &key, &token, err));
    call->result = il_api_key_to_value(call->arena, &key);
    il_put_string(call->result, "token", token);
    return IL_OK;
}

const il_operation il_op_apikey_create = {
    .name = "apikey_create",
    .summary = "Create a key for the HTTP API",
    .shape = "{" IL_KEY_FIELDS ", token: string}",
    .effect = IL_EDITS_STATE,
    .aftermath = IL_AFTER_KEYS_CHANGED,
    .options = (const il_option *const[]){&option_name, &option_scope, NULL},
    .run = run,
    .administers = true,
};
