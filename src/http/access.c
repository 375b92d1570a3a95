#include "http/access.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "http/routes.h"

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    const struct in6_addr *six = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(six) ||
           (IN6_IS_ADDR_V4MAPPED(six) && six->s6_addr[12] == IN_LOOPBACKNET);
}

il_status il_access_check_listening(il_daemon *daemon, const struct sockaddr *address,
                                    il_error *err) {
    unsigned scopes = 0;
    if (is_loopback(address) || daemon->options.allows_open ||
        il_daemon_find_key(daemon, NULL, &scopes))
        return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "there are no API keys, so anyone who reaches %s could read and change the data",
                 daemon->options.address);
    return il_hint(err, "run `interlace apikey create NAME` first, or add --allow-open");
}

/* Any other name could be a foreign site's, made to resolve to this machine. */
static bool names_this_machine(const char *host) {
    size_t length = strcspn(host, ":");
    if (length == strlen("localhost") && strncasecmp(host, "localhost", length) == 0) return true;
    struct sockaddr_storage address;
    int size = sizeof address;
    return evutil_parse_sockaddr_port(host, (struct sockaddr *)&address, &size) == 0 &&
           is_loopback((struct sockaddr *)&address);
}

static const char *foreign_part(const il_exchange *exchange) {
    const char *host = il_exchange_header(exchange, "Host");
    const char *origin = il_exchange_header(exchange, "Origin");
    const char *site = origin ? strstr(origin, "://") : NULL;
    if (origin && !(site && il_equal_nocase(site + strlen("://"), host)))
        return il_format(exchange->arena, "the Origin \"%.200s\"", origin);
    if (exchange->server->daemon->options.allows_open) return NULL;
    if (host && !names_this_machine(host))
        return il_format(exchange->arena, "the Host \"%.200s\"", host);
    if (il_exchange_header(exchange, "X-Forwarded-For") ||
        il_exchange_header(exchange, "Forwarded"))
        return "a request through a proxy";
    return is_loopback(exchange->peer) ? NULL : "another machine";
}

static int check_keyless(const il_exchange *exchange, il_error *err) {
    const char *foreign = foreign_part(exchange);
    if (!foreign) return 0;
    il_error_set(err, IL_EREFUSED, (il_location){0}, "the daemon has no API keys, so it refuses %s",
                 foreign);
    il_hint(err, "create one with `interlace apikey create NAME`");
    return 403;
}

static const char *shown_token(const il_exchange *exchange) {
    static const char scheme[] = "Bearer ";
    const char *header = il_exchange_header(exchange, "Authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0)
        return il_get_string(exchange->request, "token");
    header += strlen(scheme);
    return header + strspn(header, " ");
}

int il_access_check(il_exchange *exchange, il_error *err) {
    const char *token = shown_token(exchange);
    const char *digest = token ? il_api_key_digest(exchange->arena, token) : NULL;
    unsigned needed = exchange->route->scope, scopes = 0;
    if (!il_daemon_find_key(exchange->server->daemon, digest, &scopes))
        return check_keyless(exchange, err);
    exchange->key_digest = digest;
    if (!needed || il_scopes_allow(scopes, needed)) return 0;
    if (scopes) {
        il_error_set(err, IL_EREFUSED, (il_location){0}, "this needs a key with the scope %s",
                     il_scope_names(exchange->arena, needed).items[0]);
        return 403;
    }
    il_error_set(err, IL_EREFUSED, (il_location){0}, "%s",
                 token ? "the API key is unknown, or was revoked" : "this needs an API key");
    il_hint(err, "send the header \"Authorization: Bearer ilk_...\"");
    return 401;
}
