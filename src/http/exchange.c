#include "http/exchange.h"

#include <event2/buffer.h>

#include "base/json.h"

enum { MOST_THREADS = 128 };

il_exchange *il_exchange_new(il_server *server, struct evhttp_request *http) {
    il_arena *arena = il_arena_new();
    il_exchange *exchange = IL_NEW(arena, il_exchange);
    struct evbuffer *body = evhttp_request_get_input_buffer(http);
    size_t length = evbuffer_get_length(body);
    *exchange = (il_exchange){.server = server,
                              .arena = arena,
                              .http = http,
                              .request = il_object(arena),
                              .body = length ? (const char *)evbuffer_pullup(body, -1) : "",
                              .body_length = length,
                              .content_type = "application/json",
                              .reply = il_buf_new(arena)};
    server->unanswered++;
    return exchange;
}

void il_exchange_free(il_exchange *exchange) {
    exchange->server->unanswered--;
    if (exchange->time_limit) event_free(exchange->time_limit);
    il_arena_free(exchange->arena);
}

const char *il_exchange_header(const il_exchange *exchange, const char *name) {
    return evhttp_find_header(evhttp_request_get_input_headers(exchange->http), name);
}

void il_exchange_add_header(il_exchange *exchange, const char *name, const char *value) {
    evhttp_add_header(evhttp_request_get_output_headers(exchange->http), name, value);
}

void il_reply(il_exchange *exchange, int status, const il_value *value) {
    exchange->status = status;
    exchange->content_type = "application/json";
    il_json_write(&exchange->reply, value, false);
    il_buf_putc(&exchange->reply, '\n');
}

static int usual_status(const il_exchange *exchange, il_status status) {
    switch (status) {
    case IL_EUSAGE:
    case IL_EDATA: return 400;
    case IL_ENOTFOUND: return 404;
    case IL_EREFUSED:
    case IL_EBUSY: return 409;
    case IL_ECANCELLED: return exchange->server->daemon->draining ? 503 : 409;
    case IL_ESTATE:
    case IL_EIO: return 500;
    default: return 422;
    }
}

il_value *il_error_body(il_arena *arena, const il_error *err) {
    il_value *body = il_object(arena);
    il_put(body, "error", il_error_to_value(arena, err));
    il_put_string(body, "detail", err->message); /* where clients of `interlaced` look */
    return body;
}

void il_reply_error(il_exchange *exchange, int status, il_error *err, il_value *result) {
    il_value *body = il_error_body(exchange->arena, err);
    if (result) il_put(body, "result", result);
    il_reply(exchange, status ? status : usual_status(exchange, err->status), body);
    il_error_clear(err);
}

void il_exchange_answer(il_exchange *exchange) {
    int status = exchange->status;
    il_exchange_add_header(exchange, "Content-Type", exchange->content_type);
    il_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    if (status == 401) il_exchange_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (status == 429 || status == 503) il_exchange_add_header(exchange, "Retry-After", "1");
    /* libevent leaves the body of some other methods unread, and would take it for a request. */
    const enum evhttp_cmd_type method = evhttp_request_get_command(exchange->http);
    const bool was_read = method & (EVHTTP_REQ_GET | EVHTTP_REQ_POST | EVHTTP_REQ_DELETE);
    if (!was_read || !exchange->server->socket)
        il_exchange_add_header(exchange, "Connection", "close");
    if (method != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(exchange->http), exchange->reply.text,
                     exchange->reply.length);
    exchange->server->answers[status]++;
    evhttp_send_reply(exchange->http, status, NULL, NULL);
    il_exchange_free(exchange);
}

void il_exchange_fail(il_exchange *exchange, int status, il_error *err) {
    il_reply_error(exchange, status, err, NULL);
    il_exchange_answer(exchange);
}

void il_server_post(il_server *server, event_callback_fn callback, void *argument) {
    event_base_once(server->base, -1, EV_TIMEOUT, callback, argument, NULL);
}

static void join_and_answer(evutil_socket_t socket, short what, void *argument) {
    (void)socket, (void)what;
    il_exchange *exchange = argument;
    pthread_join(exchange->thread, NULL);
    exchange->server->threads--;
    il_exchange_answer(exchange);
}

static void *work_detached(void *argument) {
    il_exchange *exchange = argument;
    exchange->work(exchange);
    il_server_post(exchange->server, join_and_answer, exchange);
    return NULL;
}

void il_exchange_detach(il_exchange *exchange, void (*work)(il_exchange *exchange)) {
    if (exchange->server->threads == MOST_THREADS) {
        il_error err = {0};
        il_error_set(&err, IL_EBUSY, (il_location){0},
                     "the daemon is already working on %d requests", MOST_THREADS);
        il_exchange_fail(exchange, 429, &err);
        return;
    }
    exchange->server->threads++;
    exchange->work = work;
    il_thread_start(&exchange->thread, work_detached, exchange);
}
