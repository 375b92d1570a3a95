/* Cancels a queued run. On the status "cancelling", the daemon that called interrupts the run. */
#include "ops/operation.h"
#include "state/queue.h"

static const il_option option_id = {"id", IL_OPTION_INTEGER, "The run, as `runs` lists it", "RUN",
                                    .required = true};

static il_status run(il_call *call, il_error *err) {
    int64_t id = il_get_int(call->request, "id", 0);
    bool running = false;
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_queue_cancel(call->state, call->arena, id,
                           call->daemon_stops ? call->daemons_run : -1, &running, err));
    call->result = il_object(call->arena);
    il_put_int(call->result, "id", id);
    il_put_string(call->result, "status", running ? "cancelling" : "cancelled");
    return IL_OK;
}

const il_operation il_op_cancel = {
    .name = "cancel",
    .summary = "Cancel a queued run, or interrupt one that the daemon is carrying out",
    .shape = "{id: integer, status: string}",
    .effect = IL_EDITS_STATE,
    .aftermath = IL_AFTER_RUN_CANCELLED,
    .options = (const il_option *const[]){&option_id, NULL},
    .run = run,
};
