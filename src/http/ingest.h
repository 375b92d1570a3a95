/* POST /streams/{name}, with group commit: one thread stores all the requests that came while it
 * was storing the last ones, with a single sync of the disk, and only then are they answered. */
#ifndef IL_HTTP_INGEST_H
#define IL_HTTP_INGEST_H

#include "http/exchange.h"

typedef struct il_ingester il_ingester;

il_ingester *il_ingester_open(il_server *server);
void il_ingester_close(il_ingester *ingester); /* once every request is answered */

void il_serve_ingest(il_exchange *exchange);

#endif
