#include "http/connections.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/json.h"

enum {
    LARGEST_HEADERS = 64 << 10,
    LARGEST_HELD = 512 << 20,
    SILENT_SECONDS = 15,
    UNREAD_SECONDS = 120,
    SLOWEST_BYTES_A_SECOND = 16 << 10,
};

typedef struct refusal {
    const char *status_line, *message;
} refusal;

static const refusal
    MALFORMED = {"400 Bad Request",
                 "the request is not valid HTTP, or its headers are over the limit of 64 KiB"},
    STALLED = {"408 Request Timeout", "the request stopped arriving for 15 seconds"},
    TOO_SLOW = {"408 Request Timeout", "the request is arriving at less than 16 KiB a second"},
    TOO_LARGE = {"413 Content Too Large", "the body is over the limit of 32 MiB"},
    NO_ROOM = {"429 Too Many Requests\r\nRetry-After: 1",
               "the daemon already holds 512 MiB of requests"};

typedef struct client {
    il_connections *all;
    struct bufferevent *buffers; /* NULL once libevent has let go */
    struct evhttp_connection *http;
    struct event *lingering;
    int64_t began; /* the request, or else the lingering */
    int64_t held;  /* bytes since the last answer */
    const refusal *refused;
    bool has_unsent;
    LIST_ENTRY(client) link;
} client;

struct il_connections {
    il_server *server;
    LIST_HEAD(, client) clients;
    size_t count, most;
    int64_t held;
};

static bufferevent_event_cb libevent_on_event;

static const char *response(il_arena *arena, const refusal *reason) {
    const il_error err = {.status = reason == &NO_ROOM ? IL_EBUSY : IL_EUSAGE,
                          .message = reason->message};
    const char *body = il_json(arena, il_error_body(arena, &err));
    return il_format(arena,
                     "HTTP/1.1 %s\r\nContent-Type: application/json\r\nConnection: close\r\n"
                     "Content-Length: %zu\r\n\r\n%s",
                     reason->status_line, strlen(body), body);
}

static void send_response(struct bufferevent *buffers, const refusal *reason) {
    il_arena *arena = il_arena_new();
    const char *answer = response(arena, reason);
    send(bufferevent_getfd(buffers), answer, strlen(answer), MSG_NOSIGNAL);
    il_arena_free(arena);
}

static void release_held(client *self) {
    self->all->held -= self->held;
    self->held = 0;
}

static void forget_if_done(client *self) {
    if (self->buffers || self->lingering) return;
    self->all->count--;
    LIST_REMOVE(self, link);
    free(self);
}

static void stop_lingering(client *self) {
    const evutil_socket_t socket = event_get_fd(self->lingering);
    event_free(self->lingering);
    close(socket);
    self->lingering = NULL;
    forget_if_done(self);
}

static void discard_input(evutil_socket_t socket, short what, void *argument) {
    client *self = argument;
    char bytes[1 << 16];
    if ((what & EV_TIMEOUT) || recv(socket, bytes, sizeof bytes, 0) <= 0 ||
        il_monotonic() - self->began > SILENT_SECONDS * IL_SECOND)
        stop_lingering(self);
}

/* Closing a socket that has unread bytes resets it, and the client would never see the answer. */
static void linger(client *self) {
    const int socket = fcntl(bufferevent_getfd(self->buffers), F_DUPFD_CLOEXEC, 0);
    if (socket < 0) return;
    self->began = il_monotonic();
    self->lingering =
        event_new(self->all->server->base, socket, EV_READ | EV_PERSIST, discard_input, self);
    event_add(self->lingering, &(struct timeval){.tv_sec = 2});
}

static bool holds_at(struct evbuffer *buffer, size_t position, const char *text) {
    struct evbuffer_ptr place;
    return evbuffer_ptr_set(buffer, &place, position, EVBUFFER_PTR_SET) == 0 &&
           evbuffer_search(buffer, text, strlen(text), &place).pos == place.pos;
}

/* A client is silent while it reads a long answer, and libevent would time it out for that. */
static void allow_for_reading(client *self, bool has_unsent) {
    if (has_unsent == self->has_unsent) return;
    self->has_unsent = has_unsent;
    const struct timeval silent = {.tv_sec = SILENT_SECONDS}, unread = {.tv_sec = UNREAD_SECONDS};
    bufferevent_set_timeouts(self->buffers, has_unsent ? NULL : &silent, &unread);
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *self) {
    static const char page_end[] = "</BODY></HTML>\n";
    size_t length = evbuffer_get_length(output);
    if (change->n_added) release_held(self);
    if (change->n_deleted) allow_for_reading(self, length > 0);
    if (change->n_added < sizeof page_end || !holds_at(output, length - strlen(page_end), page_end))
        return;
    il_arena *arena = il_arena_new();
    const char *answer =
        response(arena, holds_at(output, 0, "HTTP/1.1 413") ? &TOO_LARGE : &MALFORMED);
    evbuffer_unfreeze(output, true);
    evbuffer_drain(output, length);
    evbuffer_freeze(output, true);
    evbuffer_add(output, answer, strlen(answer));
    il_arena_free(arena);
    linger(self);
}

static void on_event(struct bufferevent *buffers, short what, void *http) {
    if ((what & BEV_EVENT_TIMEOUT) && (what & BEV_EVENT_READING)) send_response(buffers, &STALLED);
    libevent_on_event(buffers, what, http);
}

/* It runs in place of libevent's reader, so a request that is refused is never performed. */
static void turn_away(struct bufferevent *buffers, void *argument) {
    client *self = argument;
    send_response(buffers, self->refused);
    linger(self);
    libevent_on_event(buffers, BEV_EVENT_READING | BEV_EVENT_EOF, self->http);
}

static const refusal *count_input(client *self, int64_t bytes) {
    const int64_t now = il_monotonic();
    if (!self->held) self->began = now;
    self->held += bytes;
    self->all->held += bytes;
    if (self->all->held > LARGEST_HELD && self->held > LARGEST_HEADERS) return &NO_ROOM;
    const int64_t seconds = SILENT_SECONDS + self->held / SLOWEST_BYTES_A_SECOND;
    return now - self->began > seconds * IL_SECOND ? &TOO_SLOW : NULL;
}

/* libevent puts its own callbacks back for each answer, so ours are there only during a request. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change,
                     void *argument) {
    (void)input;
    client *self = argument;
    if (!change->n_added) return;
    bufferevent_data_cb on_read = NULL, on_write = NULL;
    bufferevent_event_cb current = NULL;
    bufferevent_getcb(self->buffers, &on_read, &on_write, &current, NULL);
    if (current != on_event) libevent_on_event = current;
    self->refused = count_input(self, (int64_t)change->n_added);
    if (self->refused)
        bufferevent_setcb(self->buffers, turn_away, NULL, NULL, self);
    else
        bufferevent_setcb(self->buffers, on_read, on_write, on_event, self->http);
}

static void on_close(struct evhttp_connection *http, void *argument) {
    (void)http;
    client *self = argument;
    evbuffer_remove_cb(bufferevent_get_input(self->buffers), on_input, self);
    evbuffer_remove_cb(bufferevent_get_output(self->buffers), on_output, self);
    release_held(self);
    self->buffers = NULL;
    forget_if_done(self);
}

/* Before the first read. By now libevent has made its connection the callbacks' argument, or has
 * given up and cleared it. */
static void watch(evutil_socket_t socket, short what, void *argument) {
    (void)socket, (void)what;
    client *self = argument;
    struct bufferevent *buffers = self->buffers;
    void *http = NULL;
    bufferevent_getcb(buffers, NULL, NULL, NULL, &http);
    self->http = http;
    evbuffer_add_cb(bufferevent_get_input(buffers), on_input, self);
    evbuffer_add_cb(bufferevent_get_output(buffers), on_output, self);
    if (http)
        evhttp_connection_set_closecb(http, on_close, self);
    else
        on_close(NULL, self);
    bufferevent_decref(buffers);
}

static struct bufferevent *new_client(struct event_base *base, void *argument) {
    il_connections *all = argument;
    client *self = il_heap_alloc(sizeof *self);
    self->all = all;
    self->buffers = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
    LIST_INSERT_HEAD(&all->clients, self, link);
    all->count++;
    il_connections_admit(all);
    bufferevent_incref(self->buffers);
    il_server_post(all->server, watch, self);
    return self->buffers;
}

void il_connections_admit(const il_connections *connections) {
    struct evconnlistener *listener = evhttp_bound_socket_get_listener(connections->server->socket);
    if (connections->count < connections->most)
        evconnlistener_enable(listener);
    else
        evconnlistener_disable(listener);
}

il_connections *il_connections_open(il_server *server) {
    il_connections *connections = il_heap_alloc(sizeof *connections);
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    connections->server = server;
    connections->most = files.rlim_cur / 2; /* builds, the state and the stream log need the rest */
    evhttp_set_max_body_size(server->http, IL_LARGEST_BODY);
    evhttp_set_max_headers_size(server->http, LARGEST_HEADERS);
    evhttp_set_timeout(server->http, SILENT_SECONDS);
    evhttp_set_allowed_methods(server->http, UINT16_MAX);
    evhttp_set_bevcb(server->http, new_client, connections);
    return connections;
}

void il_connections_close(il_connections *connections) {
    for (client *each = LIST_FIRST(&connections->clients), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        stop_lingering(each);
    }
    free(connections);
}
