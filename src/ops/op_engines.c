/* The configured engines, and whether each answers. */
#include "ops/operation.h"

static const il_option option_connect = {"connect", IL_OPTION_FLAG,
                                         "Test each connection, and fail if any does"};

static il_status ask_version(il_call *call, const il_engine_config *engine, const char **version,
                             il_error *err) {
    il_connection *connection = NULL;
    IL_TRY(il_connect(call->engines, engine, call->cancel, &connection, err));
    il_status status = il_engine_version(connection, call->arena, version, err);
    il_disconnect(connection);
    return status;
}

static void test(il_call *call, const il_engine_config *engine, il_value *value, il_error *err) {
    const char *version = NULL;
    il_error failure = {0};
    const bool answers = ask_version(call, engine, &version, &failure) == IL_OK;
    il_put_string(value, "status", answers ? "ok" : "failed");
    il_put_string(value, "version", version);
    il_put(value, "error", answers ? NULL : il_error_to_value(call->arena, &failure));
    il_error_append(err, &failure);
}

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_engines(call, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->config->engines.count; i++) {
        const il_engine_config *engine = call->config->engines.items[i];
        il_value *value = il_add_object(call->result);
        il_put_string(value, "name", engine->name);
        il_put_string(value, "type", engine->type->name);
        il_put_string(value, "dialect", engine->dialect->name);
        il_put_string(value, "database", il_redact(call->arena, call->config, engine->database));
        il_put_bool(value, "default", engine == call->config->default_engine);
        if (il_get_bool(call->request, "connect")) test(call, engine, value, err);
    }
    return err->status;
}

const il_operation il_op_engines = {
    .name = "engines",
    .summary = "List the engines",
    .shape = "[{name: string, type: string}]",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&option_connect, NULL},
    .run = run,
};
