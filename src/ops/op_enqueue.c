/* Queues a refresh of published definitions, for the daemon to carry out. */
#include "base/clock.h"
#include "ops/deploy.h"
#include "state/queue.h"

static const il_option option_start = {"start", IL_OPTION_TEXT, "The first window to process",
                                       "TIME"};
static const il_option option_end = {"end", IL_OPTION_TEXT, "Where the windows end, exclusive",
                                     "TIME"};
static const il_option option_restate = {"restate", IL_OPTION_FLAG,
                                         "Also process the windows that are covered"};
static const il_option option_changed = {"changed", IL_OPTION_FLAG,
                                         "Skip each model whose inputs are unchanged"};

/* Nobody waits for the run, so what can be judged now is. */
static il_status check_windows(const il_value *request, il_error *err) {
    const char *start = il_get_string(request, "start"), *end = il_get_string(request, "end");
    int64_t from = INT64_MIN, until = INT64_MAX;
    const char *bad = start && !il_time_parse(start, &from) ? start : NULL;
    if (end && !il_time_parse(end, &until)) bad = end;
    if (bad) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "\"%s\" is not a time", bad);
        return il_hint(err, "write it as 2026-01-31 or 2026-01-31T06:00:00Z");
    }
    if (from >= until) return il_fail(err, IL_EUSAGE, "\"end\" must be later than \"start\"");
    if (il_get_bool(request, "restate") && (!start || il_get_bool(request, "changed")))
        return il_fail(err, IL_EUSAGE, "\"restate\" needs \"start\", and no \"changed\"");
    return IL_OK;
}

/* In one order, so that equal requests coalesce. */
static il_value *queued_request(const il_call *call) {
    static const char *const keys[] = {"select", "exclude", "start",
                                       "end",    "changed", "keep_going"};
    il_value *request = il_object(call->arena);
    for (size_t i = 0; i < IL_COUNT(keys); i++) {
        il_value *given = il_get(call->request, keys[i]);
        bool is_set = given && given->kind == IL_BOOL ? il_get_bool(call->request, keys[i])
                                                      : il_text(given) || il_size(given);
        if (is_set) il_put(request, keys[i], given);
    }
    return request;
}

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    bool *selected = NULL;
    IL_TRY(check_windows(call->request, err));
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_environment(call, &environment, err));
    IL_TRY(il_call_selection(call, &selected, err));
    il_value *models = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const char *name = call->project->models.items[i]->name;
        if (selected[i] && il_environment_entry(environment, name)) il_add_string(models, name);
    }
    if (!il_size(models)) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "none of the selected models is published in %s", environment->name);
        return il_hint(err, "a queued run only refreshes: apply first");
    }
    il_queued_run queued = {.environment = environment->name,
                            .command = il_get_bool(call->request, "restate") ? "restate" : "run",
                            .request = queued_request(call),
                            .trigger = "api"};
    IL_TRY(il_queue_add(call->state, call->arena, &queued, NULL, err));
    call->result = il_object(call->arena);
    il_put_int(call->result, "id", queued.id);
    il_put_string(call->result, "environment", environment->name);
    il_put_int(call->result, "enqueued", !queued.coalesced);
    il_put(call->result, "models", models);
    return IL_OK;
}

const il_operation il_op_enqueue = {
    .name = "enqueue",
    .summary = "Queue a refresh of published models",
    .shape = "{id: integer, environment: string, enqueued: integer, models: [string]}",
    .effect = IL_EDITS_STATE,
    .aftermath = IL_AFTER_RUN_QUEUED,
    .options =
        (const il_option *const[]){&il_option_environment, &il_option_select, &il_option_exclude,
                                   &option_start, &option_end, &option_restate, &option_changed,
                                   &il_option_keep_going, NULL},
    .run = run,
};
