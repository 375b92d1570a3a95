/* What the models of a run printed and logged. */
#include "base/suggest.h"
#include "ops/operation.h"
#include "project/loading.h"
#include "state/logs.h"
#include "state/runs.h"

static const il_option option_id = {"id", IL_OPTION_INTEGER, "The run", "RUN", .required = true},
                       option_model = {"model", IL_OPTION_TEXT, "Only this model's lines", "MODEL"};

static il_status require_part(const il_value *run, const char *model, il_error *err) {
    const il_value *models = il_get(run, "models");
    il_suggestion nearest = {.typed = model};
    for (size_t i = 0; i < il_size(models); i++) {
        const char *name = il_get_string(il_at(models, i), "name");
        if (il_equal_nocase(name, model)) return IL_OK;
        il_suggest(&nearest, name);
    }
    if (!il_size(models)) return IL_OK; /* it has not ended */
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "\"%s\" took no part in run %s", model,
                 il_get_string(run, "id"));
    return il_hint_suggestion(err, &nearest);
}

static il_status run(il_call *call, il_error *err) {
    const int64_t id = il_get_int(call->request, "id", 0);
    const char *model = il_get_string(call->request, "model");
    il_value *known = NULL;
    IL_TRY(il_call_state(call, err));
    IL_TRY(il_run_load(call->state, call->arena, id, &known, err));
    if (model) model = il_canonical_name(model);
    if (model) IL_TRY(require_part(known, model, err));
    return il_logs_load(call->state, call->arena, id, model, &call->result, err);
}

const il_operation il_op_logs = {
    .name = "logs",
    .summary = "Show what a run's models printed and logged",
    .shape = "[{time: string, model: string, text: string}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_id, &option_model, NULL},
    .run = run,
};
