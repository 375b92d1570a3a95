#include "http/subscribers.h"

#include <inttypes.h>
#include <stdlib.h>

#include "http/connections.h"

enum { EVENTS_AT_ONCE = 1000, LARGEST_UNSENT = 1 << 20 };

/* A write is what keeps a proxy's connection open, and what finds that a client has left. */
static const int64_t HEARTBEAT = 5 * IL_SECOND;

typedef struct subscriber {
    il_exchange *exchange;
    int64_t last, written_at;
    struct subscriber *next;
} subscriber;

struct il_subscribers {
    il_server *server;
    struct event *news;
    subscriber *first;
};

static void on_news(evutil_socket_t socket, short what, void *subscribers) {
    (void)socket, (void)what;
    il_subscribers_update(subscribers);
}

static void signal_news(void *news) { event_active(news, 0, 0); }

il_subscribers *il_subscribers_open(il_server *server) {
    il_subscribers *subscribers = il_heap_alloc(sizeof *subscribers);
    subscribers->server = server;
    subscribers->news = event_new(server->base, -1, 0, on_news, subscribers);
    il_journal_listen(server->daemon->journal, signal_news, subscribers->news);
    return subscribers;
}

void il_subscribers_close(il_subscribers *subscribers) {
    il_journal_listen(subscribers->server->daemon->journal, NULL, NULL);
    event_free(subscribers->news);
    free(subscribers);
}

static void send_news(il_journal *journal, subscriber *client) {
    if (il_chunks_unsent(client->exchange) > LARGEST_UNSENT) return;
    il_arena *arena = il_arena_new();
    il_buf chunk = il_buf_new(arena);
    il_journal_entries entries = il_journal_read(journal, arena, client->last, EVENTS_AT_ONCE);
    for (size_t i = 0; i < entries.count; i++) {
        client->last = entries.items[i].number;
        il_buf_printf(&chunk, "id: %" PRId64 "\ndata: %s\n\n", client->last, entries.items[i].json);
    }
    if (!entries.count && il_monotonic() - client->written_at > HEARTBEAT)
        il_buf_printf(&chunk, ":\n\n");
    if (chunk.length) {
        client->written_at = il_monotonic();
        il_chunks_send(client->exchange, &chunk);
    }
    il_arena_free(arena);
}

static bool may_stay(il_daemon *daemon, const il_exchange *exchange) {
    unsigned scopes = 0;
    if (!il_chunks_are_wanted(exchange)) return false;
    if (!il_daemon_find_key(daemon, exchange->key_digest, &scopes)) return !exchange->key_digest;
    return il_scopes_allow(scopes, IL_SCOPE_READ);
}

static void let_go(subscriber **place) {
    il_exchange *exchange = (*place)->exchange;
    *place = (*place)->next;
    il_chunks_end(exchange);
}

void il_subscribers_update(il_subscribers *subscribers) {
    il_daemon *daemon = subscribers->server->daemon;
    for (subscriber **place = &subscribers->first; *place;) {
        if (may_stay(daemon, (*place)->exchange)) {
            send_news(daemon->journal, *place);
            place = &(*place)->next;
        } else {
            let_go(place);
        }
    }
}

void il_subscribers_dismiss(il_subscribers *subscribers) {
    while (subscribers->first) let_go(&subscribers->first);
}

void il_serve_subscription(il_exchange *exchange) {
    il_subscribers *subscribers = exchange->server->subscribers;
    il_journal *journal = exchange->server->daemon->journal;
    const int64_t latest = il_journal_last(journal);
    int64_t last = il_get_int(exchange->request, "after", latest);
    const char *resumed = il_exchange_header(exchange, "Last-Event-ID");
    if (resumed && !il_parse_int(resumed, &last)) {
        il_error err = {0};
        il_error_set(&err, IL_EUSAGE, (il_location){0}, "Last-Event-ID must be a whole number");
        il_exchange_fail(exchange, 0, &err);
        return;
    }
    il_exchange_add_header(exchange, "Cache-Control", "no-cache");
    il_exchange_add_header(exchange, "X-Accel-Buffering", "no");
    il_chunks_begin(exchange);
    subscriber *client = IL_NEW(exchange->arena, subscriber);
    *client = (subscriber){exchange, last < latest ? last : latest, .next = subscribers->first};
    subscribers->first = client;
    if (!il_chunks_are_wanted(exchange))
        let_go(&subscribers->first);
    else
        send_news(journal, client);
}

void il_serve_events(il_exchange *exchange) {
    il_journal_entries entries =
        il_journal_read(exchange->server->daemon->journal, exchange->arena,
                        il_get_int(exchange->request, "after", 0), EVENTS_AT_ONCE);
    il_buf_putc(&exchange->reply, '[');
    for (size_t i = 0; i < entries.count; i++)
        il_buf_printf(&exchange->reply, "%s%s", i ? "," : "", entries.items[i].json);
    il_buf_puts(&exchange->reply, "]\n");
    exchange->status = 200;
    il_exchange_answer(exchange);
}
