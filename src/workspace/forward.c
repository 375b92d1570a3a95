#include "workspace/forward.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/system.h"
#include "state/lock.h"
#include "workspace/channel.h"
#include "workspace/spool.h"

/* Returns whether the message was the last. */
static bool handle(il_channel *channel, il_call *call, const il_value *message, il_error *err) {
    const il_value *event = il_get(message, "event"), *plan = il_get(message, "confirm");
    if (event) il_emit(&call->events, event);
    if (plan && call->confirm)
        il_channel_send(channel, "answer",
                        il_bool(message->arena, call->confirm(call->confirm_context, plan)));
    if (il_get(message, "rows") && call->rows.take) {
        il_spool_read(call, il_get_string(message, "rows"), err);
        il_channel_send(channel, "answer", il_bool(message->arena, true));
    }
    if (il_get(message, "part") && call->take_part)
        il_channel_send(
            channel, "answer",
            il_bool(message->arena, call->take_part(call->part_context, il_get(message, "part"))));
    if (!il_get(message, "done")) return false;
    call->result = il_get(message, "result");
    if (il_get(message, "error")) il_error_from_value(err, il_get(message, "error"), IL_EENGINE);
    return true;
}

/* NULL if it does not load, which is left to the daemon to report. */
static const il_config *own_config(const il_operation *operation, const il_call *call) {
    il_config *config = NULL;
    il_error ignored = {0};
    il_config_load(call->arena, call->host->root,
                   il_operation_environment(operation, call->request),
                   il_get_strings(call->arena, call->request, "var"), &config, &ignored);
    il_error_clear(&ignored);
    return config;
}

/* Those that the configuration reads, and those that interlace.open() was given. */
static il_value *own_variables(const il_operation *operation, const il_call *call) {
    il_arena *arena = call->arena;
    const il_config *config = own_config(operation, call);
    il_value *variables = config ? config->variables : il_object(arena);
    const char *given = getenv("INTERLACE_OWN_VARIABLES");
    const il_strings names = il_split(arena, given ? given : "", " ");
    for (size_t i = 0; i < names.count; i++) {
        const char *value = getenv(names.items[i]);
        if (value) il_replace(variables, names.items[i], il_string(arena, il_digest(arena, value)));
    }
    return variables;
}

/* Where writers share the project, an environment that the daemon does not serve has no need of
 * it, and must not hold it up. Only the daemon knows which it serves. */
static bool may_work_beside(const il_operation *operation, const il_call *call) {
    const il_config *config =
        operation->effect == IL_EDITS_STATE ? NULL : own_config(operation, call);
    return config && il_writers_share(config);
}

static il_status converse(il_channel *channel, const il_operation *operation, il_call *call,
                          bool *declined, il_error *err) {
    il_value *opening = il_object(call->arena);
    il_put_int(opening, "protocol", IL_CONTROL_PROTOCOL);
    il_put_string(opening, "operation", operation->name);
    il_put(opening, "request", il_value_copy(call->arena, call->request));
    il_put(opening, "variables", own_variables(operation, call));
    il_put_string(opening, "user", il_current_user(call->arena));
    il_put_bool(opening, "may_work_beside", may_work_beside(operation, call));
    il_put_bool(opening, "can_confirm", call->confirm != NULL);
    il_put_bool(opening, "confined", call->confined);
    il_put_bool(opening, "takes_rows", call->rows.take != NULL);
    il_put_bool(opening, "takes_parts", call->take_part != NULL);
    il_channel_send(channel, NULL, opening);
    for (bool cancel_sent = false; !channel->closed;) {
        if (il_cancelled(call->cancel) && !cancel_sent)
            cancel_sent = il_channel_send(channel, "cancel", il_bool(call->arena, true));
        il_arena *arena = il_arena_new();
        const il_value *message = il_channel_receive(channel, arena);
        if (il_get(message, "declined")) {
            il_arena_free(arena);
            *declined = true;
            return IL_OK;
        }
        if (message && handle(channel, call, message, err)) {
            il_arena_adopt(call->arena, arena);
            if (!call->rows.take || !call->result || err->status) return err->status;
            il_error_set(err, IL_EREFUSED, (il_location){0},
                         "the running daemon is too old to give rows as Arrow");
            return il_hint(err, "restart the daemon");
        }
        il_arena_free(arena);
    }
    il_error_set(err, IL_EIO, (il_location){0}, "the daemon stopped before it had answered");
    return il_hint(err, "give the command again; `interlace runs` shows how far it got");
}

static il_status perform_here(const il_operation *operation, il_call *call, il_error *err) {
    if (call->before_own_work) call->before_own_work();
    return il_perform(operation, call, err);
}

il_status il_perform_or_forward(const il_operation *operation, il_call *call, il_error *err) {
    if (operation->effect == IL_READS_STATE) return il_perform(operation, call, err);
    il_channel channel = {il_socket_open(), il_buf_new(call->arena)};
    if (channel.socket < 0) return perform_here(operation, call, err);
    bool connected =
        il_socket_reach(channel.socket, call->host->root, IL_CONTROL_SOCKET, false) == 0;
    bool forbidden = !connected && errno == EACCES;
    bool declined = false;
    il_status status = connected ? converse(&channel, operation, call, &declined, err) : IL_OK;
    close(channel.socket);
    if (connected && !declined) return status;
    status = perform_here(operation, call, err);
    if (status == IL_EBUSY && forbidden)
        il_hint(err, "another user's daemon holds it: give the command as that user");
    return status;
}
