#include "http/exchange.h"

#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "http/connections.h"

enum { MOST_THREADS = 128 };

il_exchange *il_exchange_new(il_server *server, struct il_client *client,
                             const struct sockaddr *peer) {
    il_arena *arena = il_arena_new();
    il_exchange *exchange = IL_NEW(arena, il_exchange);
    *exchange = (il_exchange){.server = server,
                              .arena = arena,
                              .client = client,
                              .peer = peer,
                              .received = evbuffer_new(),
                              .request = il_object(arena),
                              .body = "",
                              .content_type = "application/json",
                              .reply_headers = il_buf_new(arena),
                              .reply = il_buf_new(arena)};
    return exchange;
}

void il_exchange_free(il_exchange *exchange) {
    if (exchange->time_limit) event_free(exchange->time_limit);
    evbuffer_free(exchange->received);
    il_arena_free(exchange->arena);
}

const char *il_exchange_header(const il_exchange *exchange, const char *name) {
    for (size_t i = 0; i < exchange->headers.count; i++)
        if (il_equal_nocase(exchange->headers.items[i].name, name))
            return exchange->headers.items[i].value;
    return NULL;
}

bool il_exchange_prefers(const il_exchange *exchange, const char *word) {
    const char *header = il_exchange_header(exchange, "Prefer");
    return header && il_strings_have(il_split(exchange->arena, header, ", "), word);
}

void il_exchange_add_header(il_exchange *exchange, const char *name, const char *value) {
    assert(!strpbrk(value, "\r\n"));
    il_buf_printf(&exchange->reply_headers, "%s: %s\r\n", name, value);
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

void il_reply_error(il_exchange *exchange, int status, il_error *err, il_value *result) {
    il_value *body = il_object(exchange->arena);
    il_put(body, "error", il_error_to_value(exchange->arena, err));
    il_put_string(body, "detail", err->message); /* where clients of `interlaced` look */
    if (result) il_put(body, "result", result);
    if (exchange->warnings) il_put(body, "warnings", exchange->warnings);
    il_reply(exchange, status ? status : usual_status(exchange, err->status), body);
    il_error_clear(err);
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
