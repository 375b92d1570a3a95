/* The route table. Routing, access, the reading of requests and the OpenAPI document all come from
 * its rows. */
#ifndef IL_HTTP_ROUTES_H
#define IL_HTTP_ROUTES_H

#include "http/connections.h"

typedef struct il_http_route {
    const char *method;
    /* At most one {placeholder}, which stands for a segment; or a final *, for a page. */
    const char *path;
    unsigned scope; /* 0: no key is needed */
    const char
        *operation; /* whose row describes the route; or else these three, as in such a row */
    const char *summary, *shape;
    const il_option *const *options;
    /* Runs on the loop's thread, and takes the exchange over. If NULL, the operation is performed.
     */
    void (*handle)(il_exchange *exchange);

    const char *path_option;      /* the option that the placeholder gives */
    const char *const *withholds; /* options of the operation that it does not offer, then NULL */
    const char *media_type;       /* of the answer, unless it is JSON */
    bool creates;                 /* success is 201 */
    bool compares;  /* a result is a success, though the operation fails if it finds a difference */
    bool from_disk; /* see il_job */
    bool offers_disk;    /* the option "from_disk" chooses */
    bool takes_events;   /* the body holds events, not options */
    bool takes_anything; /* the body is not read */
} il_http_route;

extern const il_http_route il_http_routes[]; /* ends with a zeroed row */

static inline int il_route_success(const il_http_route *route) {
    return route->creates ? 201 : 200;
}

static inline bool il_route_is_page(const il_http_route *route) {
    return !route->operation && !route->summary;
}

typedef IL_VEC(const il_option *) il_route_options;

il_route_options il_route_options_of(il_arena *arena, const il_http_route *route);

/* Sets the exchange's route and parameter. Returns 0, or the status that goes with `err`. */
int il_route_find(il_exchange *exchange, il_error *err);
/* These add to the exchange's request: from the path and the query string, and from the body. */
il_status il_route_read_address(il_exchange *exchange, il_error *err);
il_status il_route_read_body(il_exchange *exchange, il_error *err);

/* The handlers. */
void il_serve_operation(il_exchange *exchange);
void il_serve_query(il_exchange *exchange);
void il_serve_waiting(il_exchange *exchange);
void il_serve_withdrawal(il_exchange *exchange);
void il_serve_health(il_exchange *exchange);
void il_serve_metrics(il_exchange *exchange);
void il_serve_openapi(il_exchange *exchange);
void il_serve_page(il_exchange *exchange);

#endif
