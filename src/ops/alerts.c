#include "ops/alerts.h"

#include "ops/outbox.h"

static const char *const EVENTS[] = {"failure", "warning", "stale", "recovery"};

void il_alarms_of_checks(il_arena *arena, const il_value *results, il_alarms *alarms) {
    for (size_t i = 0; i < il_size(results); i++) {
        const il_value *result = il_at(results, i);
        const char *model = il_get_string(result, "model"), *name = il_get_string(result, "name"),
                   *status = il_get_string(result, "status");
        const bool of_age = il_equal(il_get_string(result, "type"), "freshness");
        if (!of_age && !il_equal(il_get_string(result, "severity"), "warn")) continue;
        il_alarm found = {model, name};
        if (il_equal(status, "failed") && of_age) {
            found.event = "stale";
            found.message =
                il_format(arena, "%s is older than its check \"%s\" allows", model, name);
        } else if (!il_equal(status, "passed")) {
            found.event = "warning";
            found.message = il_format(
                arena, "the check \"%s\" of %s %s", name, model,
                il_equal(status, "error")
                    ? "could not run"
                    : il_format(arena, "has %s",
                                il_counted(arena, il_get_int(result, "failures", 0), "failure")));
        }
        IL_PUSH(arena, *alarms, found);
    }
}

static bool has_check(const il_model *model, const char *name) {
    for (size_t i = 0; i < model->checks.count; i++)
        if (il_equal(model->checks.items[i].name, name)) return true;
    return false;
}

void il_alarms_of_removals(il_call *call, const char *environment, il_alarms *alarms) {
    il_arena *arena = call->arena;
    il_rows rows = {0};
    il_error ignored = {0}; /* the next deployment finds them */
    if (il_size(call->config->receivers))
        il_state_query(
            call->state, arena, &rows, &ignored,
            "SELECT model, check_name FROM alerts WHERE environment = %L AND model <> ''",
            environment);
    for (size_t i = 0; !ignored.status && i < rows.count; i++) {
        const char *name = il_cell(&rows, i, 0), *check = il_cell(&rows, i, 1);
        const il_model *model = il_project_model(call->project, name);
        if (model && (!*check || has_check(model, check))) continue;
        const char *subject =
            *check ? il_format(arena, "the check \"%s\" of %s", check, name) : name;
        IL_PUSH(arena, *alarms,
                {name, check, NULL, il_format(arena, "%s has been removed", subject)});
    }
    il_error_clear(&ignored);
}

static void add_item(il_value *by_event, const il_alarm *found) {
    il_arena *arena = by_event->arena;
    il_value *item = il_add_object(il_get(by_event, found->event ? found->event : "recovery"));
    const char *message = found->message;
    if (!message && *found->check)
        message =
            il_format(arena, "the check \"%s\" of %s passes again", found->check, found->model);
    else if (!message)
        message =
            *found->model ? il_format(arena, "%s works again", found->model) : "runs work again";
    il_put_string(item, "model", *found->model ? found->model : NULL);
    il_put_string(item, "check", *found->check ? found->check : NULL);
    il_put_string(item, "message", message);
}

static il_status note_changes(il_call *call, const char *environment, il_alarms alarms,
                              il_value *by_event, il_error *err) {
    il_rows rows = {0};
    il_map told = il_map_new(call->arena);
    IL_TRY(il_state_query(
        call->state, call->arena, &rows, err,
        "SELECT model || ' ' || check_name, event FROM alerts WHERE environment = %L",
        environment));
    for (size_t i = 0; i < rows.count; i++)
        il_map_put(&told, il_cell(&rows, i, 0), il_cell(&rows, i, 1));
    for (const il_alarm *found = alarms.items; found < alarms.items + alarms.count; found++) {
        const char *key = il_format(call->arena, "%s %s", found->model, found->check);
        if (il_equal(il_map_get(&told, key), found->event)) continue;
        il_map_put(&told, key, found->event);
        add_item(by_event, found);
        IL_TRY(il_state_execute(
            call->state, err,
            "DELETE FROM alerts WHERE environment = %L AND model = %L AND check_name = %L",
            environment, found->model, found->check));
        if (found->event)
            IL_TRY(il_state_execute(call->state, err, "INSERT INTO alerts VALUES (%L, %L, %L, %L)",
                                    environment, found->model, found->check, found->event));
    }
    return IL_OK;
}

/* Without the state, only the outbox can remember that a failure was told. */
static void note_lack_of_state(const il_outbox *outbox, const char *environment, bool has_state,
                               il_alarms alarms, il_value *by_event) {
    bool any_fails = false;
    for (size_t i = 0; i < alarms.count; i++)
        any_fails |= il_equal(alarms.items[i].event, "failure");
    if (!has_state && !any_fails) return;
    if (!il_outbox_remember(outbox, environment, "a run without the state", !has_state)) return;
    if (has_state) add_item(by_event, &(il_alarm){"", "", NULL, "the state works again"});
    for (size_t i = 0; !has_state && i < alarms.count; i++)
        if (alarms.items[i].event) add_item(by_event, &alarms.items[i]);
}

static il_outbox outbox_of(il_call *call) {
    return (il_outbox){call->arena, call->config, call->host, &call->events};
}

void il_alert(il_call *call, const char *environment, int64_t run, il_alarms alarms) {
    if (!alarms.count || !il_size(call->config->receivers)) return;
    const il_outbox outbox = outbox_of(call);
    il_value *by_event = il_object(call->arena);
    il_error err = {0};
    for (size_t i = 0; i < IL_COUNT(EVENTS); i++) il_put_list(by_event, EVENTS[i]);
    const bool has_state = (call->state || il_call_edit_state(call, &err) == IL_OK) &&
                           il_state_begin(call->state, IL_READ_WRITE, &err) == IL_OK;
    const il_status status =
        has_state ? note_changes(call, environment, alarms, by_event, &err) : err.status;
    /* A daemon reports the loss of the state itself. */
    if (has_state || !call->daemon_stops)
        note_lack_of_state(&outbox, environment, has_state, alarms, by_event);
    /* Before the commit, so that a crash repeats a notice and does not lose it. */
    for (size_t i = 0; i < IL_COUNT(EVENTS); i++) {
        il_outbox_add(&outbox, EVENTS[i], environment, run, il_at(by_event, i));
        call->has_notices |= il_size(il_at(by_event, i)) > 0;
    }
    if (has_state && il_state_end(call->state, status, &err) != IL_OK)
        il_warn(&call->events, "what was notified was not stored: %s", err.message);
    il_error_clear(&err);
}

void il_alerts_send(il_call *call) {
    if (!call->config || !(call->has_notices || (call->writes && !call->daemon_stops))) return;
    const il_outbox outbox = outbox_of(call);
    il_outbox_send(&outbox, call->has_notices && !call->daemon_stops);
}
