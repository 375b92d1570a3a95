/* Stands in for the HTTP server in a build without its libraries. */
#include "http/server.h"

static il_status refuse(il_daemon *daemon, il_server **server, il_error *err) {
    (void)daemon;
    *server = NULL;
    il_error_set(
        err, IL_EREFUSED, (il_location){0},
        "this Interlace was built without libevent, llhttp or jansson, so it cannot serve HTTP");
    return il_hint(
        err, "install them (apt install libevent-dev llhttp-dev libjansson-dev), and then install "
             "Interlace again with pip's --no-cache-dir --force-reinstall");
}

const il_front_end il_http_front_end = {.open = refuse};
