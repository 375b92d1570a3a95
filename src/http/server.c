/* Listening, the loop, and a request's way to its handler. */
#include <errno.h>
#include <event2/thread.h>
#include <jansson.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#include "http/access.h"
#include "http/connections.h"
#include "http/ingest.h"
#include "http/routes.h"
#include "http/subscribers.h"

static const struct timeval TICK = {.tv_usec = 100000};

static int admit(il_exchange *exchange, il_error *err) {
    if (exchange->server->has_stopped_listening) {
        il_error_set(err, IL_ECANCELLED, (il_location){0}, "the daemon is stopping");
        return 503;
    }
    if (exchange->route) return il_access_check(exchange, err); /* the key may have been revoked */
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

static void handle(il_exchange *exchange) {
    const il_http_route *route = exchange->route;
    if (route->media_type) exchange->content_type = route->media_type;
    (route->handle ? route->handle : il_serve_operation)(exchange);
}

static il_status bind_address(il_server *server, const struct addrinfo *found, il_error *err) {
    const il_daemon_options *options = &server->daemon->options;
    IL_TRY(il_access_check_listening(server->daemon, found->ai_addr, err));
    server->connections = il_connections_open(server, found->ai_addr, (int)found->ai_addrlen,
                                              (il_request_handlers){admit, handle});
    if (!server->connections) {
        il_error_set(err, IL_EIO, (il_location){0}, "cannot listen on %s, port %d: %s",
                     options->address, options->port, strerror(errno));
        return il_hint(err, "choose another with --host or --port");
    }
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
    opened->ingester = il_ingester_open(opened);
    opened->subscribers = il_subscribers_open(opened);
    return listen_as_asked(opened, err);
}

static void announce(const il_server *server) {
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(il_connections_socket(server->connections), (struct sockaddr *)&address, &size);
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
    il_connections_stop_listening(server->connections);
    server->has_stopped_listening = true;
    il_subscribers_dismiss(server->subscribers);
    while (server->unanswered) run_for_a_tick(server);
    run_for_a_tick(server); /* for the last answers to leave */
}

static void close_server(il_server *server) {
    il_subscribers_close(server->subscribers);
    il_ingester_close(server->ingester);
    il_connections_close(server->connections);
    event_base_free(server->base);
    free(server);
}

const il_front_end il_http_front_end = {open_server, run_server, close_server};
