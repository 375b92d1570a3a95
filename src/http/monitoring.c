/* /health and /metrics. */
#include <inttypes.h>

#include "http/routes.h"

void il_serve_health(il_exchange *exchange) {
    il_daemon *daemon = exchange->server->daemon;
    unsigned scopes = 0;
    il_value *health = il_object(exchange->arena);
    il_put_string(health, "status", daemon->ready ? "ok" : "starting");
    il_put_string(health, "version", IL_VERSION);
    il_put_string(health, "environment", daemon->options.environment);
    il_put_bool(health, "needs_key", il_daemon_find_key(daemon, NULL, &scopes));
    il_reply(exchange, 200, health);
    il_exchange_answer(exchange);
}

typedef struct family {
    il_buf *out;
    const char *name, *label;
} family;

static family begin_family(il_buf *out, const char *name, const char *label, const char *help) {
    il_buf_printf(out, "# HELP interlace_%s %s\n# TYPE interlace_%s %s\n", name, help, name,
                  il_ends_with(name, "_total") ? "counter" : "gauge");
    return (family){out, name, label};
}

/* No label's value needs escaping: they are fixed words, numbers and streams' names. */
static void add_sample(family metric, const char *label_value, int64_t number) {
    il_buf_printf(metric.out, "interlace_%s", metric.name);
    if (metric.label) il_buf_printf(metric.out, "{%s=\"%s\"}", metric.label, label_value);
    il_buf_printf(metric.out, " %" PRId64 "\n", number);
}

static void add_single(il_buf *out, const char *name, const char *help, int64_t number) {
    add_sample(begin_family(out, name, NULL, help), NULL, number);
}

static void add_counters(il_buf *out, const il_server *server) {
    const il_daemon *daemon = server->daemon;
    add_single(out, "start_time_seconds", "When the daemon started.",
               daemon->started_at / IL_SECOND);
    family metric = begin_family(out, "http_requests_total", "code", "Requests answered.");
    for (int status = 0; status < IL_STATUS_CODES; status++)
        if (server->answers[status])
            add_sample(metric, il_format(out->arena, "%d", status), server->answers[status]);

    metric = begin_family(out, "runs_total", "status", "Runs that ended.");
    add_sample(metric, "succeeded", daemon->runs[IL_RUN_SUCCEEDED]);
    add_sample(metric, "failed", daemon->runs[IL_RUN_FAILED]);
    add_sample(metric, "cancelled", daemon->runs[IL_RUN_CANCELLED]);

    metric = begin_family(out, "events_total", "outcome", "Events acknowledged.");
    add_sample(metric, "accepted", server->accepted);
    add_sample(metric, "deduplicated", server->deduplicated);
    add_sample(metric, "quarantined", server->quarantined);
    add_single(out, "stream_syncs_total", "Commits of the stream log.", server->syncs);
    add_single(out, "flush_failures_total", "Flushes that failed.", daemon->flush_failures);
}

static il_status add_streams(il_exchange *exchange, il_buf *out, il_error *err) {
    static const struct {
        const char *name, *key, *help;
    } gauges[] = {{"stream_head", "head", "The offset of the last event stored."},
                  {"stream_pending", "pending", "Events that wait for the warehouse."}};
    exchange->job.call = (il_call){.arena = exchange->arena};
    IL_TRY(il_job_perform(exchange->server->daemon, &exchange->job, il_operation_find("streams"),
                          err));
    const il_value *streams = exchange->job.call.result;
    for (size_t i = 0; i < IL_COUNT(gauges); i++) {
        family metric = begin_family(out, gauges[i].name, "stream", gauges[i].help);
        for (size_t j = 0; j < il_size(streams); j++)
            add_sample(metric, il_get_string(il_at(streams, j), "name"),
                       il_get_int(il_at(streams, j), gauges[i].key, 0));
    }
    return IL_OK;
}

static il_status add_queue(il_daemon *daemon, il_buf *out, il_error *err) {
    il_state *state = NULL;
    int64_t waiting = 0, first_due = 0;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(daemon,
                                  il_queue_peek(state, out->arena, &waiting, &first_due, err)));
    add_single(out, "runs_queued", "Runs that wait.", waiting);
    return IL_OK;
}

static void collect(il_exchange *exchange) {
    il_buf out = il_buf_new(exchange->arena);
    il_error err = {0};
    add_counters(&out, exchange->server);
    if (add_streams(exchange, &out, &err) != IL_OK ||
        add_queue(exchange->server->daemon, &out, &err) != IL_OK) {
        il_reply_error(exchange, 0, &err, NULL);
        return;
    }
    exchange->status = 200;
    exchange->reply = out;
}

void il_serve_metrics(il_exchange *exchange) { il_exchange_detach(exchange, collect); }
