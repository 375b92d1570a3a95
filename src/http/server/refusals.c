#include "http/server/refusals.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "http/server/exchange.h"

enum { LARGEST_HEADERS = 64 << 10, SILENT_SECONDS = 15 };

static const char PAGE_END[] = "</BODY></HTML>\n", TOO_LARGE[] = "HTTP/1.1 413";

static bufferevent_event_cb libevent_on_event;

static const char *response(il_arena *arena, const char *status, const char *message) {
    const il_error err = {.status = IL_EUSAGE, .message = message};
    const char *body = il_json(arena, il_error_body(arena, &err));
    return il_format(arena,
                     "HTTP/1.1 %s\r\nContent-Type: application/json\r\nConnection: close\r\n"
                     "Content-Length: %zu\r\n\r\n%s",
                     status, strlen(body), body);
}

/* Closing a socket that has unread bytes resets it, and the client would never see the answer. */
static void discard_input(evutil_socket_t socket, short what, void *base) {
    char bytes[1 << 16];
    if ((what & EV_TIMEOUT) || (what && recv(socket, bytes, sizeof bytes, 0) <= 0))
        close(socket);
    else
        event_base_once(base, socket, EV_READ, discard_input, base, &(struct timeval){.tv_sec = 2});
}

static bool holds_at(struct evbuffer *buffer, size_t position, const char *text) {
    struct evbuffer_ptr place;
    return evbuffer_ptr_set(buffer, &place, position, EVBUFFER_PTR_SET) == 0 &&
           evbuffer_search(buffer, text, strlen(text), &place).pos == place.pos;
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change,
                      void *connection) {
    size_t length = evbuffer_get_length(output);
    if (change->n_added < sizeof PAGE_END || !holds_at(output, length - strlen(PAGE_END), PAGE_END))
        return;
    il_arena *arena = il_arena_new();
    const char *answer =
        holds_at(output, 0, TOO_LARGE)
            ? response(arena, "413 Content Too Large", "the body is over the limit of 32 MiB")
            : response(
                  arena, "400 Bad Request",
                  "the request is not valid HTTP, or its headers are over the limit of 64 KiB");
    evbuffer_unfreeze(output, true);
    evbuffer_drain(output, length);
    evbuffer_freeze(output, true);
    evbuffer_add(output, answer, strlen(answer));
    il_arena_free(arena);
    int socket = fcntl(bufferevent_getfd(connection), F_DUPFD_CLOEXEC, 0);
    if (socket >= 0) discard_input(socket, 0, bufferevent_get_base(connection));
}

static void on_event(struct bufferevent *connection, short what, void *argument) {
    if ((what & BEV_EVENT_TIMEOUT) && (what & BEV_EVENT_READING)) {
        il_arena *arena = il_arena_new();
        const char *answer = response(
            arena, "408 Request Timeout",
            il_format(arena, "the request stopped arriving for %d seconds", SILENT_SECONDS));
        send(bufferevent_getfd(connection), answer, strlen(answer), MSG_NOSIGNAL);
        il_arena_free(arena);
    }
    libevent_on_event(connection, what, argument);
}

/* libevent puts its own callback back for each answer, so ours is there only during a request. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change,
                     void *connection) {
    (void)input;
    if (!change->n_added) return;
    bufferevent_data_cb on_read = NULL, on_write = NULL;
    bufferevent_event_cb current = NULL;
    void *argument = NULL;
    bufferevent_getcb(connection, &on_read, &on_write, &current, &argument);
    if (!current || current == on_event) return;
    libevent_on_event = current;
    bufferevent_setcb(connection, on_read, on_write, on_event, argument);
}

static struct bufferevent *new_connection(struct event_base *base, void *unused) {
    (void)unused;
    struct bufferevent *connection = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    evbuffer_add_cb(bufferevent_get_input(connection), on_input, connection);
    evbuffer_add_cb(bufferevent_get_output(connection), on_output, connection);
    return connection;
}

void il_refusals_install(struct evhttp *http) {
    evhttp_set_max_body_size(http, IL_LARGEST_BODY);
    evhttp_set_max_headers_size(http, LARGEST_HEADERS);
    evhttp_set_timeout(http, SILENT_SECONDS);
    evhttp_set_allowed_methods(http, UINT16_MAX);
    evhttp_set_bevcb(http, new_connection, NULL);
}
