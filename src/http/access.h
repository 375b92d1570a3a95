/* Who may call. With keys, a caller needs one with the route's scope. Without any, the daemon
 * answers only programs on its own machine, and no web page but its own. */
#ifndef IL_HTTP_ACCESS_H
#define IL_HTTP_ACCESS_H

#include <sys/socket.h>

#include "http/exchange.h"

/* Whether the daemon may listen on this address. */
il_status il_access_check_listening(il_daemon *daemon, const struct sockaddr *address,
                                    il_error *err);

/* Sets the exchange's key. Returns 0, or the status that goes with `err`. */
int il_access_check(il_exchange *exchange, il_error *err);

#endif
