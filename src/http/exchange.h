/* One request and its answer. One thread runs libevent's loop, and only it touches connections.
 * Whatever can block happens on another thread, which hands the exchange back to be answered. */
#ifndef IL_HTTP_EXCHANGE_H
#define IL_HTTP_EXCHANGE_H

#include <event2/buffer.h>
#include <event2/event.h>

#include "daemon/job.h"
#include "http/server.h"

enum { IL_LARGEST_BODY = 32 << 20, IL_STATUS_CODES = 600 };

struct il_server {
    il_daemon *daemon;
    struct event_base *base;
    bool has_stopped_listening;
    struct il_connections *connections;
    struct il_ingester *ingester;
    struct il_subscribers *subscribers;
    int unanswered, threads;
    atomic_int_least64_t answers[IL_STATUS_CODES];
    atomic_int_least64_t accepted, deduplicated, quarantined, syncs;
};

typedef struct il_http_header {
    const char *name, *value;
} il_http_header;

typedef struct il_exchange {
    il_server *server;
    il_arena *arena;
    struct il_client *client;
    const struct sockaddr *peer;
    const char *method, *path, *query; /* the last two as they were sent, and perhaps NULL */
    IL_VEC(il_http_header) headers;
    struct evbuffer *received;

    const struct il_http_route *route;
    const char *parameter;  /* what the path has for the route's {placeholder} */
    il_value *request;      /* the options from the path, the query string and the body */
    const char *key_digest; /* NULL if the daemon had no keys */
    const char *body;
    size_t body_length;

    il_value *warnings; /* the operation's, if the client prefers to have them; or NULL */

    int status;
    const char *content_type;
    il_buf reply_headers, reply;

    void (*work)(struct il_exchange *exchange);
    pthread_t thread;
    il_job job;
    struct event *time_limit;
} il_exchange;

il_exchange *il_exchange_new(il_server *server, struct il_client *client,
                             const struct sockaddr *peer);
void il_exchange_free(il_exchange *exchange);
const char *il_exchange_header(const il_exchange *exchange, const char *name); /* or NULL */
/* Whether its Prefer header has this word. */
bool il_exchange_prefers(const il_exchange *exchange, const char *word);
void il_exchange_add_header(il_exchange *exchange, const char *name, const char *value);

/* These set the answer, on whichever thread has the exchange. */
void il_reply(il_exchange *exchange, int status, const il_value *value);
/* Clears `err`. A status of 0 is the usual one for its kind. `result` may be NULL. */
void il_reply_error(il_exchange *exchange, int status, il_error *err, il_value *result);

/* These are for the loop's thread. Each takes the exchange over, as il_exchange_answer does. */
void il_exchange_fail(il_exchange *exchange, int status, il_error *err);
/* Runs `work` on a thread of its own, and then answers. */
void il_exchange_detach(il_exchange *exchange, void (*work)(il_exchange *exchange));

/* From any thread: has the loop's thread call `callback`. */
void il_server_post(il_server *server, event_callback_fn callback, void *argument);

#endif
