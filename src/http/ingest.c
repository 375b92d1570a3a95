#include "http/ingest.h"

#include <stdlib.h>

#include "http/intake.h"
#include "http/routes.h"
#include "ops/triggers.h"

/* A larger body is read on a thread of its own, so that it keeps no other request waiting. */
enum { LARGEST_READ_IN_LOOP = 256 << 10 };

typedef struct submission {
    il_append append; /* first, so that the log's list is a list of these */
    il_exchange *exchange;
    il_snapshot *snapshot;
} submission;

/* Submissions in the order of their arrival, and the thread that takes them. */
typedef struct stage {
    il_worker worker;
    pthread_mutex_t mutex;
    il_append *first, *last;
} stage;

struct il_ingester {
    il_server *server;
    stage reader, writer;
    il_stream_log *log;
};

static void hand_to(stage *next, submission *submitted) {
    submitted->append.next = NULL;
    pthread_mutex_lock(&next->mutex);
    bool was_empty = !next->first;
    *(was_empty ? &next->first : &next->last->next) = &submitted->append;
    next->last = &submitted->append;
    pthread_mutex_unlock(&next->mutex);
    if (was_empty) il_worker_wake(&next->worker);
}

static il_append *take_all(stage *from) {
    pthread_mutex_lock(&from->mutex);
    il_append *first = from->first;
    from->first = NULL;
    pthread_mutex_unlock(&from->mutex);
    return first;
}

static void acknowledge(il_exchange *exchange, const il_append *append) {
    const int64_t quarantined = (int64_t)append->quarantined.events.count;
    il_value *result = il_object(exchange->arena);
    il_put_int(result, "accepted", append->accepted);
    il_put_int(result, "deduplicated", append->deduplicated);
    il_put_int(result, "last_offset", append->last_offset);
    il_put_int(result, "quarantined", quarantined);
    exchange->server->accepted += append->accepted;
    exchange->server->deduplicated += append->deduplicated;
    exchange->server->quarantined += quarantined;
    il_reply(exchange, il_route_success(exchange->route), result);
    il_exchange_answer(exchange);
}

static void answer_all(evutil_socket_t socket, short what, void *first) {
    (void)socket, (void)what;
    for (il_append *append = first, *next; append; append = next) {
        next = append->next;
        const submission *submitted = (submission *)append;
        il_snapshot_release(submitted->snapshot);
        il_error *refusal = &append->refusal;
        if (refusal->status == IL_OK)
            acknowledge(submitted->exchange, append);
        else
            il_exchange_fail(submitted->exchange, refusal->status == IL_EBUSY ? 429 : 0, refusal);
    }
}

static il_status store(il_ingester *ingester, il_append *first, il_error *err) {
    const il_daemon *daemon = ingester->server->daemon;
    if (!ingester->log)
        IL_TRY(il_stream_log_open(daemon->opened->config, IL_READ_WRITE, &ingester->log, err));
    return il_stream_log_append(ingester->log, first, daemon->options.largest_backlog, err);
}

static int64_t write_step(void *context) {
    il_ingester *ingester = context;
    il_server *server = ingester->server;
    il_append *first = take_all(&ingester->writer);
    if (!first) return IL_HOUR;
    il_error err = {0};
    if (store(ingester, first, &err) != IL_OK) {
        for (il_append *append = first; append; append = append->next)
            il_error_set(&append->refusal, IL_ESTATE, (il_location){0}, "nothing was stored: %s",
                         err.message);
        il_daemon_report(server->daemon, &err);
    }
    server->syncs++;
    il_server_post(server, answer_all, first);
    il_worker_wake(&server->daemon->drainer);
    return 0;
}

static void read_events(il_ingester *ingester, submission *submitted) {
    const il_exchange *exchange = submitted->exchange;
    il_append *append = &submitted->append;
    append->next = NULL;
    if (il_stream_require(submitted->snapshot->project, il_get_string(exchange->request, "name"),
                          &append->stream, &append->refusal) == IL_OK &&
        il_intake(exchange->arena, submitted->snapshot->config,
                  il_json_input_new(exchange->body, exchange->body_length), append,
                  &append->refusal) == IL_OK)
        hand_to(&ingester->writer, submitted);
    else
        il_server_post(ingester->server, answer_all, append);
}

static int64_t read_step(void *context) {
    il_ingester *ingester = context;
    for (il_append *append = take_all(&ingester->reader), *next; append; append = next) {
        next = append->next;
        read_events(ingester, (submission *)append);
    }
    return IL_HOUR;
}

void il_serve_ingest(il_exchange *exchange) {
    il_ingester *ingester = exchange->server->ingester;
    submission *submitted = IL_NEW(exchange->arena, submission);
    submitted->exchange = exchange;
    submitted->snapshot = il_daemon_snapshot(exchange->server->daemon);
    if (exchange->body_length > LARGEST_READ_IN_LOOP)
        hand_to(&ingester->reader, submitted);
    else
        read_events(ingester, submitted);
}

static void start_stage(stage *started, il_worker_step *step, il_ingester *ingester) {
    pthread_mutex_init(&started->mutex, NULL);
    il_worker_init(&started->worker, step, ingester);
    il_worker_start(&started->worker);
}

il_ingester *il_ingester_open(il_server *server) {
    il_ingester *ingester = il_heap_alloc(sizeof *ingester);
    ingester->server = server;
    start_stage(&ingester->reader, read_step, ingester);
    start_stage(&ingester->writer, write_step, ingester);
    return ingester;
}

void il_ingester_close(il_ingester *ingester) {
    il_worker_stop(&ingester->reader.worker);
    il_worker_stop(&ingester->writer.worker);
    il_stream_log_close(ingester->log);
    free(ingester);
}
