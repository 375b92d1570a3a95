#include "http/connections.h"

#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>

#include "http/request.h"

enum {
    LARGEST_HELD = 512 << 20,
    SILENT_SECONDS = 15,
    UNREAD_SECONDS = 120,
    LINGER_SECONDS = 2,
    SLOWEST_BYTES_A_SECOND = 16 << 10,
    ROOM_FOR_DATE = 64,
};

typedef enum phase {
    AWAITING,  /* a request, or the rest of one */
    HANDLING,  /* a handler has the exchange */
    STREAMING, /* the same, and its answer has begun */
    SENDING,
    /* Closing a socket that has unread bytes resets it, and the client would never see the answer.
     */
    LINGERING,
} phase;

typedef struct il_client {
    il_connections *all;
    struct bufferevent *buffers; /* NULL once it has gone, while a handler has its exchange */
    struct sockaddr_storage address;
    phase phase;
    il_exchange *exchange;
    il_request_reader reader;
    bool is_watched; /* its leaving cancels the job */
    bool closes;     /* after this answer */
    int64_t began;   /* the request, or else the lingering */
    int64_t held;    /* bytes of this request */
    LIST_ENTRY(il_client) link;
} client;

struct il_connections {
    il_server *server;
    il_request_handlers handlers;
    struct evconnlistener *listener;
    LIST_HEAD(, il_client) clients;
    size_t count, most;
    int64_t held;
};

static void free_exchange(client *self) {
    if (self->phase == HANDLING || self->phase == STREAMING) self->all->server->unanswered--;
    if (self->exchange) il_exchange_free(self->exchange);
    self->exchange = NULL;
    self->phase = SENDING;
    self->all->held -= self->held;
    self->held = 0;
}

static void hang_up(client *self) {
    if (self->buffers) bufferevent_free(self->buffers);
    self->buffers = NULL;
    if (self->phase == HANDLING && self->is_watched) il_cancel_request(&self->exchange->job.cancel);
    if (self->phase == HANDLING || self->phase == STREAMING) return;
    il_connections *all = self->all;
    free_exchange(self);
    LIST_REMOVE(self, link);
    free(self);
    if (all->count-- == all->most) il_connections_admit(all);
}

static void set_timeouts(const client *self, int silent_seconds) {
    bufferevent_set_timeouts(self->buffers,
                             silent_seconds ? &(struct timeval){.tv_sec = silent_seconds} : NULL,
                             &(struct timeval){.tv_sec = UNREAD_SECONDS});
}

static const char *status_phrase(int status) {
    static const char *const phrases[IL_STATUS_CODES] = {[200] = "OK",
                                                         [201] = "Created",
                                                         [302] = "Found",
                                                         [400] = "Bad Request",
                                                         [401] = "Unauthorized",
                                                         [403] = "Forbidden",
                                                         [404] = "Not Found",
                                                         [405] = "Method Not Allowed",
                                                         [408] = "Request Timeout",
                                                         [409] = "Conflict",
                                                         [413] = "Content Too Large",
                                                         [415] = "Unsupported Media Type",
                                                         [422] = "Unprocessable Content",
                                                         [429] = "Too Many Requests",
                                                         [500] = "Internal Server Error",
                                                         [503] = "Service Unavailable"};
    return phrases[status] ? phrases[status] : "";
}

static void send_head(client *self) {
    il_exchange *exchange = self->exchange;
    const int status = exchange->status;
    char date[ROOM_FOR_DATE];
    evutil_date_rfc1123(date, sizeof date, NULL);
    self->closes |= !self->reader.keeps_alive || !self->all->listener;
    if (self->closes || self->reader.is_old)
        il_exchange_add_header(exchange, "Connection", self->closes ? "close" : "keep-alive");
    if (status == 401) il_exchange_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (status == 429 || status == 503) il_exchange_add_header(exchange, "Retry-After", "1");
    evbuffer_add_printf(bufferevent_get_output(self->buffers),
                        "HTTP/1.1 %d %s\r\nDate: %s\r\nContent-Type: %s\r\n"
                        "X-Content-Type-Options: nosniff\r\n%s\r\n",
                        status, status_phrase(status), date, exchange->content_type,
                        exchange->reply_headers.text);
}

static bool wants_body(const il_exchange *exchange) { return !il_equal(exchange->method, "HEAD"); }

void il_exchange_answer(il_exchange *exchange) {
    client *self = exchange->client;
    exchange->server->answers[exchange->status]++;
    if (self->buffers) {
        bufferevent_disable(self->buffers, EV_READ);
        il_buf_printf(&exchange->reply_headers, "Content-Length: %zu\r\n", exchange->reply.length);
        send_head(self);
        if (wants_body(exchange))
            bufferevent_write(self->buffers, exchange->reply.text, exchange->reply.length);
    }
    free_exchange(self);
    if (!self->buffers) hang_up(self);
}

void il_exchange_stop_on_close(il_exchange *exchange) {
    client *self = exchange->client;
    self->is_watched = self->closes = true;
    set_timeouts(self, 0);
    bufferevent_enable(self->buffers, EV_READ);
}

static void linger(client *self) {
    self->phase = LINGERING;
    self->began = il_monotonic();
    shutdown(bufferevent_getfd(self->buffers), SHUT_WR);
    set_timeouts(self, LINGER_SECONDS);
    bufferevent_enable(self->buffers, EV_READ);
}

void il_chunks_begin(il_exchange *exchange) {
    client *self = exchange->client;
    self->closes = true;
    self->phase = STREAMING;
    exchange->status = 200;
    if (!self->reader.is_old) il_exchange_add_header(exchange, "Transfer-Encoding", "chunked");
    send_head(self);
    set_timeouts(self, 0);
    bufferevent_enable(self->buffers, EV_READ); /* to see the client leave */
}

bool il_chunks_are_wanted(const il_exchange *exchange) {
    return exchange->client->buffers && wants_body(exchange);
}

size_t il_chunks_unsent(const il_exchange *exchange) {
    return evbuffer_get_length(bufferevent_get_output(exchange->client->buffers));
}

void il_chunks_send(il_exchange *exchange, const il_buf *piece) {
    struct evbuffer *output = bufferevent_get_output(exchange->client->buffers);
    if (exchange->client->reader.is_old)
        evbuffer_add(output, piece->text, piece->length);
    else
        evbuffer_add_printf(output, "%zx\r\n%s\r\n", piece->length, piece->text);
}

void il_chunks_end(il_exchange *exchange) {
    client *self = exchange->client;
    if (il_chunks_are_wanted(exchange)) il_chunks_send(exchange, &(il_buf){.text = ""});
    const bool is_sent = !self->buffers || !il_chunks_unsent(exchange);
    free_exchange(self);
    if (is_sent) hang_up(self);
}

/* What is left of the request is never read, so nothing can follow it on this connection. */
static void refuse(client *self, int status, const char *message) {
    il_error err = {0};
    il_error_set(&err, status == 429 ? IL_EBUSY : IL_EUSAGE, (il_location){0}, "%s", message);
    self->closes = true;
    il_exchange_fail(self->exchange, status, &err);
}

static void refuse_size(client *self) { refuse(self, 413, "the body is over the limit of 32 MiB"); }

static bool admit(client *self, bool has_unread) {
    il_error err = {0};
    const int status = self->all->handlers.admit(self->exchange, &err);
    if (!status) return true;
    self->closes = has_unread;
    il_exchange_fail(self->exchange, status, &err);
    return false;
}

static bool accept_head(client *self) {
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";
    if (!admit(self, self->reader.has_body)) return false;
    if (self->reader.stated_length > IL_LARGEST_BODY) {
        refuse_size(self);
        return false;
    }
    if (!self->reader.is_old &&
        il_equal_nocase(il_exchange_header(self->exchange, "Expect"), "100-continue"))
        bufferevent_write(self->buffers, go_on, strlen(go_on));
    return true;
}

static void judge_unfinished(client *self) {
    const int64_t seconds = SILENT_SECONDS + (self->held / SLOWEST_BYTES_A_SECOND);
    if (self->all->held > LARGEST_HELD && self->held > IL_LARGEST_HEAD)
        refuse(self, 429, "the daemon already holds 512 MiB of requests");
    else if (il_monotonic() - self->began > seconds * IL_SECOND)
        refuse(self, 408, "the request is arriving at less than 16 KiB a second");
}

static il_request_progress take_input(client *self) {
    struct evbuffer *input = bufferevent_get_input(self->buffers);
    const size_t before = evbuffer_get_length(input);
    const il_request_progress progress = il_request_read(&self->reader, input);
    const int64_t taken = (int64_t)(before - evbuffer_get_length(input));
    self->held += taken;
    self->all->held += taken;
    return progress;
}

static void read_request(client *self) {
    if (!self->exchange) {
        self->exchange =
            il_exchange_new(self->all->server, self, (struct sockaddr *)&self->address);
        self->began = il_monotonic();
        il_request_begin(&self->reader, self->exchange);
    }
    const bool was_admitted_earlier = self->reader.has_head;
    il_request_progress progress = take_input(self);
    if (progress == IL_REQUEST_HAS_HEAD) {
        if (!accept_head(self)) return;
        progress = take_input(self);
    }
    if (progress == IL_REQUEST_NEEDS_MORE) {
        judge_unfinished(self);
    } else if (progress == IL_REQUEST_IS_TOO_LARGE) {
        refuse_size(self);
    } else if (progress != IL_REQUEST_IS_WHOLE) {
        refuse(self, 400,
               "the request is not valid HTTP, or its headers are over the limit of 64 KiB");
    } else if (!was_admitted_earlier || admit(self, false)) {
        bufferevent_disable(self->buffers, EV_READ);
        self->phase = HANDLING;
        self->all->server->unanswered++;
        self->all->handlers.handle(self->exchange);
    }
}

static void on_read(struct bufferevent *buffers, void *argument) {
    client *self = argument;
    if (self->phase == AWAITING) {
        read_request(self);
        return;
    }
    evbuffer_drain(bufferevent_get_input(buffers), SIZE_MAX);
    if (self->phase == LINGERING && il_monotonic() - self->began > SILENT_SECONDS * IL_SECOND)
        hang_up(self);
}

/* The next request is read only now, so a client that reads no answers cannot pile them up. */
static void on_sent(struct bufferevent *buffers, void *argument) {
    client *self = argument;
    if (self->phase != SENDING) return;
    if (self->closes) {
        linger(self);
        return;
    }
    self->phase = AWAITING;
    bufferevent_enable(buffers, EV_READ);
    if (evbuffer_get_length(bufferevent_get_input(buffers))) read_request(self);
}

static void on_event(struct bufferevent *buffers, short what, void *argument) {
    (void)buffers;
    client *self = argument;
    if (self->phase == AWAITING && self->exchange &&
        what == (BEV_EVENT_TIMEOUT | BEV_EVENT_READING))
        refuse(self, 408, "the request stopped arriving for 15 seconds");
    else
        hang_up(self);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t socket,
                      struct sockaddr *address, int size, void *argument) {
    (void)listener;
    il_connections *all = argument;
    client *self = il_heap_alloc(sizeof *self);
    self->all = all;
    memcpy(&self->address, address, (size_t)size);
    self->buffers = bufferevent_socket_new(all->server->base, socket, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(self->buffers, on_read, on_sent, on_event, self);
    set_timeouts(self, SILENT_SECONDS);
    bufferevent_enable(self->buffers, EV_READ);
    LIST_INSERT_HEAD(&all->clients, self, link);
    all->count++;
    il_connections_admit(all);
}

/* Out of descriptors, the loop would spin. The next tick listens again. */
static void pause_listening(struct evconnlistener *listener, void *unused) {
    (void)unused;
    evconnlistener_disable(listener);
}

il_connections *il_connections_open(il_server *server, const struct sockaddr *address, int size,
                                    il_request_handlers handlers) {
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, address, size);
    if (!listener) return NULL;
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    il_connections *connections = il_heap_alloc(sizeof *connections);
    /* Builds, the state and the stream log need the other half. */
    *connections = (il_connections){server, handlers, listener, .most = files.rlim_cur / 2};
    setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    evconnlistener_set_error_cb(listener, pause_listening);
    evconnlistener_set_cb(listener, on_accept, connections);
    return connections;
}

int il_connections_socket(const il_connections *connections) {
    return evconnlistener_get_fd(connections->listener);
}

void il_connections_admit(const il_connections *connections) {
    if (!connections->listener) return;
    if (connections->count < connections->most)
        evconnlistener_enable(connections->listener);
    else
        evconnlistener_disable(connections->listener);
}

void il_connections_stop_listening(il_connections *connections) {
    if (connections->listener) evconnlistener_free(connections->listener);
    connections->listener = NULL;
}

void il_connections_close(il_connections *connections) {
    if (!connections) return;
    il_connections_stop_listening(connections);
    for (client *each = LIST_FIRST(&connections->clients), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        hang_up(each);
    }
    free(connections);
}
