#include "mcp/server.h"

#include "base/json.h"
#include "base/yaml.h"
#include "mcp/bounds.h"
#include "rpc/rpc.h"

enum { MOST_WARNINGS = 20 };

typedef struct tool_call {
    struct server *server;
    const il_value *message; /* its arena is the call's */
    const il_operation *operation;
    il_cancel cancel;
    pthread_mutex_t turn; /* for what events change */
    il_value *warnings;
    int64_t finished, models;
    struct tool_call *next;
} tool_call;

typedef struct server {
    il_rpc rpc;
    const il_workspace *workspace;
    il_allowance allowance;
    tool_call *calls; /* in order of arrival; the first is the job */
} server;

static void report_progress(const tool_call *call, const il_value *event) {
    il_value *token = il_get(il_get(il_get(call->message, "params"), "_meta"), "progressToken");
    if (!token) return;
    il_value *progress = il_object(il_arena_new());
    il_put(progress, "progressToken", token);
    il_put_int(progress, "progress", call->finished);
    il_put_int(progress, "total", call->models);
    il_put_string(progress, "message", il_get_string(event, "model"));
    il_rpc_notify(&call->server->rpc, "notifications/progress", progress);
    il_arena_free(progress->arena);
}

static void take_event(void *context, const il_value *event) {
    tool_call *call = context;
    const char *type = il_get_string(event, "type");
    pthread_mutex_lock(&call->turn);
    if (il_equal(type, "warning") && il_size(call->warnings) < MOST_WARNINGS)
        il_add(call->warnings, il_value_copy(call->warnings->arena, event));
    if (il_equal(type, "run_started")) call->models += il_get_int(event, "models", 0);
    call->finished += il_equal(type, "model_finished");
    if (il_equal(type, "model_finished")) report_progress(call, event);
    pthread_mutex_unlock(&call->turn);
}

static void add_text(il_value *content, const char *text) {
    il_value *block = il_add_object(content);
    il_put_string(block, "type", "text");
    il_put_string(block, "text", text);
}

static void perform(void *context) {
    tool_call *call = context;
    il_arena *arena = call->message->arena;
    il_value *request = il_get(il_get(call->message, "params"), "arguments");
    if (!request || request->kind == IL_NULL) request = il_object(arena);
    il_call inner = {arena, .request = request, .cancel = &call->cancel,
                     .events = {take_event, call}, .confined = true};
    il_error err = {0};
    if (request->kind != IL_OBJECT)
        il_error_set(&err, IL_EUSAGE, (il_location){0}, "the arguments must be an object");
    else if (il_cancel_check(&call->cancel, &err) == IL_OK &&
             il_tool_admit(call->operation, request, call->server->allowance, &err) == IL_OK)
        il_workspace_perform(call->server->workspace, call->operation, &inner, &err);
    il_value *shown = il_object(arena), *answer = il_object(arena),
             *content = il_put_list(answer, "content");
    if (err.status) il_put(shown, "error", il_error_to_value(arena, &err));
    if (il_size(call->warnings)) il_put(shown, "warnings", call->warnings);
    if (inner.result) il_put(shown, "result", inner.result);
    il_strings cuts = {0};
    add_text(content, il_bounded_json(arena, shown, &cuts));
    if (cuts.count)
        add_text(content,
                 il_format(arena,
                           "This was cut to fit: %s. Ask for less, as with select, model or limit.",
                           il_join(arena, cuts, ", ")));
    il_put_bool(answer, "isError", err.status != IL_OK);
    if (!il_cancelled(&call->cancel)) il_rpc_answer(&call->server->rpc, call->message, answer);
    il_error_clear(&err);
}

/* Returns whether it has taken over the message's arena. */
static bool queue_call(server *self, const il_value *message) {
    const char *name = il_get_string(il_get(message, "params"), "name");
    const il_operation *operation = NULL;
    il_error err = {0};
    if (il_operation_require(name ? name : "", &operation, &err) != IL_OK ||
        !il_get(message, "id")) {
        il_rpc_refuse_with(&self->rpc, message, IL_RPC_BAD_PARAMETERS, &err);
        il_error_clear(&err);
        return false;
    }
    tool_call **last = &self->calls;
    while (*last) last = &(*last)->next;
    *last = IL_NEW(message->arena, tool_call);
    **last = (tool_call){self,
                         message,
                         operation,
                         {.parent = self->rpc.stop},
                         PTHREAD_MUTEX_INITIALIZER,
                         il_list(il_arena_new())};
    return true;
}

static void forget_first_call(server *self) {
    const tool_call *first = self->calls;
    self->calls = first->next;
    il_arena_free(first->warnings->arena);
    il_arena_free(first->message->arena);
}

static il_value *greeting(il_arena *arena, const char *wanted) {
    static const char *const versions[] = {"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05",
                                           NULL};
    il_value *result = il_yaml_constant(
        arena,
        "{capabilities: {tools: {}}, serverInfo: {name: interlace, version: '" IL_VERSION "'}}");
    il_put_string(result, "protocolVersion",
                  wanted && il_is_one_of(wanted, versions) ? wanted : versions[0]);
    il_put_string(result, "instructions",
                  "Interlace builds the SQL and Python models under models/. Read the graph with "
                  "models, lineage and impact. "
                  "After editing a file, use validate, show for a preview, apply with a sandbox as "
                  "the environment, and "
                  "review for what the change does to the data.");
    return result;
}

static bool handle(server *self, const il_value *message) {
    const char *method = il_get_string(message, "method");
    const il_value *parameters = il_get(message, "params");
    il_value *result = il_object(message->arena);
    if (il_equal(method, "tools/call")) return queue_call(self, message);
    if (il_equal(method, "initialize")) {
        result = greeting(message->arena, il_get_string(parameters, "protocolVersion"));
    } else if (il_equal(method, "tools/list")) {
        il_put(result, "tools", il_tools_list(message->arena, self->allowance));
    } else if (il_equal(method, "notifications/cancelled")) {
        for (tool_call *call = self->calls; call; call = call->next)
            if (il_equal(il_get_string(call->message, "id"),
                         il_get_string(parameters, "requestId")))
                il_cancel_request(&call->cancel);
    } else if (!il_equal(method, "ping")) {
        il_rpc_refuse(&self->rpc, message, IL_RPC_NO_METHOD, "there is no method \"%s\"", method);
        return false;
    }
    il_rpc_answer(&self->rpc, message, result);
    return false;
}

il_status il_mcp_serve(const il_workspace *workspace, il_allowance allowance, int output,
                       const il_cancel *stop, il_error *err) {
    server self = {.workspace = workspace, .allowance = allowance};
    IL_TRY(il_rpc_open(&self.rpc, IL_ON_OWN_LINE, output, stop, err));
    while (!self.rpc.has_ended) {
        il_arena *arena = il_arena_new();
        const il_value *message = il_rpc_receive(&self.rpc, arena, IL_HOUR);
        if (!message || !handle(&self, message)) il_arena_free(arena);
        if (self.calls && il_rpc_end_job(&self.rpc, false)) forget_first_call(&self);
        if (self.calls && !self.rpc.job) il_rpc_start_job(&self.rpc, perform, self.calls);
    }
    if (self.calls) il_cancel_request(&self.calls->cancel);
    il_rpc_end_job(&self.rpc, true);
    while (self.calls) forget_first_call(&self);
    il_rpc_close(&self.rpc);
    return IL_OK;
}
