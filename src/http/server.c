/* Listening, the loop, and a request's way to its handler. */
#include <errno.h>
#include <event2/listener.h>
#include <event2/thread.h>
#include <jansson.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>

#include "http/access.h"
#include "http/connections.h"
#include "http/ingest.h"
#include "http/routes.h"
#include "http/subscribers.h"

static const struct timeval TICK = {.tv_usec = 100000};

static int admit(il_exchange *exchange, il_error *err) {
    if (!exchange->server->socket) {
        il_error_set(err, IL_ECANCELLED, (il_location){0}, "the daemon is stopping");
        return 503;
    }
    int status = il_route_find(exchange, err);
    if (status) return status;
    /* The address can hold the key; but a caller without one learns nothing else. */
    il_status address = il_route_read_address(exchange, err);
    status = il_access_check(exchange, err);
    if (status || address != IL_OK) return status ? status : 400;
    const char *encoding = il_exchange_header(exchange, "Content-Encoding");
    if (!encoding || il_equal_nocase(encoding, "identity")) return 0;
    il_error_set(err, IL_EUSAGE, (il_location){0},
                 "the body is compressed (%.40s); send it as plain JSON", encoding);
    return 415;
}

static void on_request(struct evhttp_request *http, void *server) {
    il_exchange *exchange = il_exchange_new(server, http);
    il_error err = {0};
    int refusal = admit(exchange, &err);
    if (refusal) {
        il_exchange_fail(exchange, refusal, &err);
        return;
    }
    const il_http_route *route = exchange->route;
    if (route->media_type) exchange->content_type = route->media_type;
    (route->handle ? route->handle : il_serve_operation)(exchange);
}

/* Out of descriptors, the loop would spin. The next tick listens again. */
static void pause_listening(struct evconnlistener *listener, void *unused) {
    (void)unused;
    evconnlistener_disable(listener);
}

static il_status bind_address(il_server *server, const struct addrinfo *found, il_error *err) {
    const il_daemon_options *options = &server->daemon->options;
    IL_TRY(il_access_check_listening(server->daemon, found->ai_addr, err));
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->base, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
    if (!listener) {
        il_error_set(err, IL_EIO, (il_location){0}, "cannot listen on %s, port %d: %s",
                     options->address, options->port, strerror(errno));
        return il_hint(err, "choose another with --host or --port");
    }
    setsockopt(evconnlistener_get_fd(listener), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    evconnlistener_set_error_cb(listener, pause_listening);
    server->socket = evhttp_bind_listener(server->http, listener);
    return IL_OK;
}

static il_status listen_as_asked(il_server *server, il_error *err) {
    const il_daemon_options *options = &server->daemon->options;
    char port[NI_MAXSERV];
    (void)snprintf(port, sizeof port, "%d", options->port);
    struct addrinfo *found = NULL;
    int failure =
        getaddrinfo(options->address, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return il_fail(err, IL_EIO, "cannot listen on \"%s\": %s", options->address,
                       gai_strerror(failure));
    il_status status = bind_address(server, found, err);
    freeaddrinfo(found);
    return status;
}

static il_status open_server(il_daemon *daemon, il_server **server, il_error *err) {
    evthread_use_pthreads();
    json_object_seed(0); /* before there are threads to race for it */
    il_server *opened = *server = il_heap_alloc(sizeof *opened);
    opened->daemon = daemon;
    opened->base = event_base_new();
    opened->http = evhttp_new(opened->base);
    opened->ingester = il_ingester_open(opened);
    opened->subscribers = il_subscribers_open(opened);
    opened->connections = il_connections_open(opened);
    evhttp_set_gencb(opened->http, on_request, opened);
    return listen_as_asked(opened, err);
}

static void announce(const il_server *server) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(evhttp_bound_socket_get_fd(server->socket), (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    bool six = address.ss_family == AF_INET6;
    il_daemon_notice(server->daemon, "Serving %s on http://%s%s%s:%s (Ctrl-C stops it)",
                     server->daemon->options.environment, six ? "[" : "", host, six ? "]" : "",
                     port);
}

static void run_for_a_tick(il_server *server) {
    event_base_loopexit(server->base, &TICK);
    event_base_dispatch(server->base);
}

static void run_server(il_server *server) {
    announce(server);
    while (!server->daemon->draining) {
        il_connections_admit(server->connections);
        run_for_a_tick(server);
        il_subscribers_update(server->subscribers);
    }
    evhttp_del_accept_socket(server->http, server->socket);
    server->socket = NULL;
    il_subscribers_dismiss(server->subscribers);
    while (server->unanswered) run_for_a_tick(server);
    run_for_a_tick(server); /* for the last answers to leave */
}

static void close_server(il_server *server) {
    il_subscribers_close(server->subscribers);
    il_ingester_close(server->ingester);
    evhttp_free(server->http);
    il_connections_close(server->connections);
    event_base_free(server->base);
    free(server);
}

const il_front_end il_http_front_end = {open_server, run_server, close_server};
