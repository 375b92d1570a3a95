/* The routes that are operations. */
#include "http/routes.h"

enum { USUAL_QUERY_ROWS = 500 };

static bool takes(const il_operation *operation, const il_option *wanted) {
    for (const il_option *const *option = operation->options; *option; option++)
        if (*option == wanted) return true;
    return false;
}

static il_status perform(il_exchange *exchange, il_error *err) {
    il_daemon *daemon = exchange->server->daemon;
    const il_operation *operation = il_operation_find(exchange->route->operation);
    if (takes(operation, &il_option_environment) && !il_get(exchange->request, "environment"))
        il_put_string(exchange->request, "environment", daemon->options.environment);
    il_value *request = il_object(exchange->arena);
    for (size_t i = 0; i < il_size(exchange->request); i++) {
        const il_member *given = &exchange->request->members.items[i];
        if (!il_equal(given->key, "from_disk")) il_put(request, given->key, given->value);
    }
    exchange->job.call = (il_call){.arena = exchange->arena, .request = request, .confined = true};
    exchange->job.from_disk =
        exchange->route->from_disk || il_get_bool(exchange->request, "from_disk");
    return il_job_perform(daemon, &exchange->job, operation, err);
}

static void work(il_exchange *exchange) {
    il_error err = {0};
    il_status status = il_route_read_body(exchange, &err);
    if (status == IL_OK) status = perform(exchange, &err);
    il_value *result = exchange->job.call.result;
    /* Checks that fail were still run, and their results say so. */
    if (status == IL_OK || (status == IL_ECHECK && result && result->kind == IL_LIST))
        il_reply(exchange, il_route_success(exchange->route), result);
    else
        il_reply_error(exchange, 0, &err, result);
    il_error_clear(&err);
}

void il_serve_operation(il_exchange *exchange) { il_exchange_detach(exchange, work); }

static void work_on_query(il_exchange *exchange) {
    const il_daemon *daemon = exchange->server->daemon;
    il_error err = {0};
    il_status status = il_route_read_body(exchange, &err);
    if (!il_get(exchange->request, "limit"))
        il_put_int(exchange->request, "limit", USUAL_QUERY_ROWS);
    if (status == IL_OK) status = perform(exchange, &err);
    if (status == IL_OK) {
        il_reply(exchange, 200, exchange->job.call.result);
        return;
    }
    if (il_cancelled(&exchange->job.cancel) && !daemon->draining) {
        il_error_set(&err, IL_EREFUSED, (il_location){0},
                     "the query was stopped at the time limit of %s",
                     il_duration_format(exchange->arena, daemon->options.query_time));
        il_hint(&err, "`interlace serve --query-timeout` sets it");
    }
    bool is_callers_fault =
        err.status == IL_EREFUSED || err.status == IL_EENGINE || err.status == IL_EDEFINITION;
    il_reply_error(exchange, is_callers_fault ? 400 : 0, &err, NULL);
}

static void stop_query(evutil_socket_t socket, short what, void *cancel) {
    (void)socket, (void)what;
    il_cancel_request(cancel);
}

void il_serve_query(il_exchange *exchange) {
    int64_t limit = exchange->server->daemon->options.query_time;
    exchange->time_limit = evtimer_new(exchange->server->base, stop_query, &exchange->job.cancel);
    event_add(exchange->time_limit, &(struct timeval){limit / IL_SECOND, limit % IL_SECOND});
    il_exchange_detach(exchange, work_on_query);
}
