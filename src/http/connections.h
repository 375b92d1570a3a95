/* Limits on connections and on the requests that arrive over them, with a JSON error for each.
 * libevent 2.1 has no hook for this: it counts no connections, refuses with a page of HTML, and
 * drops a stalled client without a word. So this watches each connection's buffers. */
#ifndef IL_HTTP_CONNECTIONS_H
#define IL_HTTP_CONNECTIONS_H

#include "http/exchange.h"

typedef struct il_connections il_connections;

il_connections *il_connections_open(il_server *server);
/* Listens while there is room for another connection. Until then, clients wait in the backlog. */
void il_connections_admit(const il_connections *connections);
void il_connections_close(il_connections *connections); /* after evhttp_free */

#endif
