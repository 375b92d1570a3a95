/* /health and /metrics. */
#include <inttypes.h>

#include "daemon/troubles.h"
#include "http/routes.h"
#include "state/outcomes.h"

void il_serve_health(il_exchange *exchange) {
    il_daemon *daemon = exchange->server->daemon;
    unsigned scopes = 0;
    il_value *health = il_object(exchange->arena);
    bool is_unavailable = false;
    const il_strings troubles = il_troubles(daemon, exchange->arena, &is_unavailable);
    const char *status = troubles.count ? "degraded" : daemon->ready ? "ok" : "starting";
    il_put_string(health, "status", is_unavailable ? "unavailable" : status);
    il_put_string(health, "version", IL_VERSION);
    il_put_string(health, "environment", daemon->options.environment);
    il_put_bool(health, "needs_key", il_daemon_find_key(daemon, NULL, &scopes));
    il_put(health, "troubles", il_string_list(exchange->arena, troubles));
    il_put_string(health, "start_up_apply", daemon->unapplied);
    il_reply(exchange, is_unavailable ? 503 : 200, health);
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

static void add_measure(family metric, const char *label_value, double number) {
    il_buf_printf(metric.out, "interlace_%s", metric.name);
    if (metric.label) il_buf_printf(metric.out, "{%s=\"", metric.label);
    for (const char *at = label_value; metric.label && *at; at++)
        il_buf_printf(metric.out, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    il_buf_printf(metric.out, "%s %.15g\n", metric.label ? "\"}" : "", number);
}

static void add_sample(family metric, const char *label_value, int64_t number) {
    add_measure(metric, label_value, (double)number);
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
    const int64_t began = daemon->run_began;
    add_single(out, "run_seconds", "How long the queued run in hand has taken so far.",
               began ? (il_monotonic() - began) / IL_SECOND : 0);
    return IL_OK;
}

static il_status add_models(il_daemon *daemon, il_buf *out, il_error *err) {
    static const char *const gauges[][2] = {
        {"model_failed", "1 if it failed in its latest run."},
        {"model_skipped", "1 if another's failure held it back in its latest run."},
        {"model_duration_seconds", "How long it took in its latest run."},
        {"model_rows_written", "The rows that it inserted, updated and deleted in its latest run."},
        {"model_last_success_seconds", "When its rows were last published."}};
    il_state *state = NULL;
    il_map outcomes;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(
        daemon, il_outcomes_load(state, out->arena, daemon->options.environment, &outcomes, err)));
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    const il_models models = snapshot->project->models;
    for (size_t i = 0; i < IL_COUNT(gauges); i++) {
        const family metric = begin_family(out, gauges[i][0], "model", gauges[i][1]);
        for (size_t j = 0; j < models.count; j++) {
            const il_model_outcome *last = il_map_get(&outcomes, models.items[j]->name);
            if (!last) continue;
            const double values[] = {il_equal(last->status, "failed"),
                                     il_equal(last->status, "skipped"), il_seconds(last->duration),
                                     (double)last->rows, il_seconds(last->succeeded_at)};
            add_measure(metric, last->model, values[i]);
        }
    }
    il_snapshot_release(snapshot);
    return IL_OK;
}

static void collect(il_exchange *exchange) {
    il_buf out = il_buf_new(exchange->arena);
    il_error err = {0};
    add_counters(&out, exchange->server);
    if (add_streams(exchange, &out, &err) != IL_OK ||
        add_queue(exchange->server->daemon, &out, &err) != IL_OK ||
        add_models(exchange->server->daemon, &out, &err) != IL_OK) {
        il_reply_error(exchange, 0, &err, NULL);
        return;
    }
    exchange->status = 200;
    exchange->reply = out;
}

void il_serve_metrics(il_exchange *exchange) { il_exchange_detach(exchange, collect); }
