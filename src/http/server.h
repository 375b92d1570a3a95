/* The HTTP server. It needs libevent and jansson; a build without them has absent.c instead. */
#ifndef IL_HTTP_SERVER_H
#define IL_HTTP_SERVER_H

#include "base/clock.h"
#include "http/daemon.h"

/* How long the work in hand may go on once the daemon is told to stop. */
#define IL_DRAIN_TIME (5 * IL_SECOND)

typedef struct il_server il_server;

/* Listens. Connections wait until il_server_run. */
il_status il_server_open(il_daemon *daemon, il_server **server, il_error *err);
/* Serves until the daemon is told to stop and the requests in hand are answered. */
void il_server_run(il_server *server);
void il_server_close(il_server *server); /* takes NULL */

#endif
