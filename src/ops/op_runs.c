/* The log of runs, or one run in full. */
#include "ops/operation.h"
#include "state/runs.h"

enum { USUAL_LIMIT = 20 };

static const il_option option_id = {"id", IL_OPTION_INTEGER,
                                    "Show this run's models, checks and errors", "ID"},
                       option_limit = {"limit", IL_OPTION_INTEGER, "How many to list (default: 20)",
                                       "N", 'n'};

static il_status run(il_call *call, il_error *err) {
    const int64_t limit = il_get_int(call->request, "limit", USUAL_LIMIT);
    if (limit < 1) return il_fail(err, IL_EUSAGE, "the limit must be at least 1");
    IL_TRY(il_call_state(call, err));
    if (!il_get_string(call->request, "id"))
        return il_runs_list(call->state, call->arena, limit, &call->result, err);
    return il_run_load(call->state, call->arena, il_get_int(call->request, "id", 0), &call->result,
                       err);
}

const il_operation il_op_runs = {
    .name = "runs",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_id, &option_limit, NULL},
    .run = run,
};
