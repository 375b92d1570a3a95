/* Queues a refresh of the models whose schedule is a webhook. */
#include "base/suggest.h"
#include "ops/describe.h"
#include "ops/operation.h"
#include "ops/triggers.h"

static const il_option option_name = {"name", IL_OPTION_TEXT, "The webhook", "NAME",
                                      .required = true};

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_environment(call, &environment, err));
    const il_models published = il_published_models(call->arena, call->project, environment);
    il_suggestion nearest = {.typed = il_get_string(call->request, "name")};
    il_models called = {0};
    for (size_t i = 0; i < published.count; i++) {
        const il_schedule *schedule = published.items[i]->schedule;
        if (!schedule || schedule->kind != IL_BY_WEBHOOK) continue;
        il_suggest(&nearest, schedule->text);
        if (il_equal(schedule->text, nearest.typed))
            IL_PUSH(call->arena, called, published.items[i]);
    }
    if (!called.count) {
        il_error_set(err, IL_ENOTFOUND, (il_location){0},
                     "no published model has the webhook \"%s\"", nearest.typed);
        return il_hint_suggestion(err, &nearest);
    }
    il_queued_run queued = {.environment = environment->name,
                            .command = "run",
                            .request = il_refresh_request(call->arena, called),
                            .trigger = "webhook"};
    const il_trigger_mark fired = {il_schedule_mark(call->arena, called.items[0]), il_now()};
    IL_TRY(il_queue_add(call->state, call->arena, &queued, &fired, err));
    call->result = il_object(call->arena);
    il_put_int(call->result, "id", queued.id);
    il_put_int(call->result, "enqueued", !queued.coalesced);
    il_put(call->result, "models", il_model_names(call->arena, called));
    return IL_OK;
}

const il_operation il_op_hook = {
    .name = "hook",
    .summary = "Queue a refresh of the models that wait for a webhook",
    .shape = "{id: integer, enqueued: integer, models: [string]}",
    .effect = IL_EDITS_STATE,
    .aftermath = IL_AFTER_RUN_QUEUED,
    .options = (const il_option *const[]){&option_name, &il_option_environment, NULL},
    .run = run,
};
