/* The routes that are operations. */
#include "exec/redact.h"
#include "http/routes.h"

enum { USUAL_QUERY_ROWS = 500, MOST_WARNINGS = 100 };

/* Workers warn too, so these have a lock and an arena of their own. */
typedef struct heard {
    pthread_mutex_t mutex;
    il_value *warnings;
} heard;

static void hear(void *context, const il_value *event) {
    heard *self = context;
    if (!il_equal(il_get_string(event, "type"), "warning")) return;
    pthread_mutex_lock(&self->mutex);
    if (il_size(self->warnings) < MOST_WARNINGS)
        il_add(self->warnings, il_value_copy(self->warnings->arena, event));
    pthread_mutex_unlock(&self->mutex);
}

static il_status perform_and_listen(il_exchange *exchange, const il_operation *operation,
                                    il_error *err) {
    il_daemon *daemon = exchange->server->daemon;
    heard all = {PTHREAD_MUTEX_INITIALIZER, il_list(il_arena_new())};
    exchange->job.call.events = (il_events){hear, &all};
    const il_status status = il_job_perform(daemon, &exchange->job, operation, err);
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    il_redact_value(snapshot->config, all.warnings);
    il_snapshot_release(snapshot);
    exchange->warnings = il_value_copy(exchange->arena, all.warnings);
    il_arena_free(all.warnings->arena);
    return status;
}

/* Many results are lists, which have no room for warnings, so both go into an envelope. */
static void reply_result(il_exchange *exchange) {
    il_value *body = exchange->job.call.result;
    if (exchange->warnings) {
        body = il_object(exchange->arena);
        il_put(body, "result", exchange->job.call.result);
        il_put(body, "warnings", exchange->warnings);
        il_exchange_add_header(exchange, "Preference-Applied", "warnings");
    }
    il_reply(exchange, il_route_success(exchange->route), body);
}

static il_status perform(il_exchange *exchange, il_error *err) {
    il_daemon *daemon = exchange->server->daemon;
    const il_operation *operation = il_operation_find(exchange->route->operation);
    if (il_operation_takes(operation, &il_option_environment) &&
        !il_get(exchange->request, "environment"))
        il_put_string(exchange->request, "environment", daemon->options.environment);
    il_value *request = il_object(exchange->arena);
    for (size_t i = 0; i < il_size(exchange->request); i++) {
        const il_member *given = &exchange->request->members.items[i];
        if (!il_equal(given->key, "from_disk")) il_put(request, given->key, given->value);
    }
    exchange->job.call = (il_call){.arena = exchange->arena, .request = request, .confined = true};
    exchange->job.from_disk =
        exchange->route->from_disk || il_get_bool(exchange->request, "from_disk");
    if (il_exchange_prefers(exchange, "warnings"))
        return perform_and_listen(exchange, operation, err);
    return il_job_perform(daemon, &exchange->job, operation, err);
}

static void work(il_exchange *exchange) {
    il_error err = {0};
    il_status status = il_route_read_body(exchange, &err);
    if (status == IL_OK) status = perform(exchange, &err);
    il_value *result = exchange->job.call.result;
    /* Checks that fail were still run, and their results say so. */
    if (status == IL_OK || (status == IL_ECHECK && result && result->kind == IL_LIST) ||
        (status == IL_EDATA && result && exchange->route->compares))
        reply_result(exchange);
    else
        il_reply_error(exchange, 0, &err, result);
    il_error_clear(&err);
}

/* Only on request: some clients close their half of the connection, and still read the answer. */
static void begin(il_exchange *exchange, void (*chosen)(il_exchange *exchange)) {
    if (exchange->route->scope == IL_SCOPE_READ && il_exchange_prefers(exchange, "stop-on-close"))
        il_exchange_stop_on_close(exchange);
    il_exchange_detach(exchange, chosen);
}

void il_serve_operation(il_exchange *exchange) { begin(exchange, work); }

static void work_on_query(il_exchange *exchange) {
    const il_daemon *daemon = exchange->server->daemon;
    il_error err = {0};
    il_status status = il_route_read_body(exchange, &err);
    if (!il_get(exchange->request, "limit"))
        il_put_int(exchange->request, "limit", USUAL_QUERY_ROWS);
    if (status == IL_OK) status = perform(exchange, &err);
    if (status == IL_OK) {
        reply_result(exchange);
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
    begin(exchange, work_on_query);
}
