/* The daemon's journal over HTTP: as a list, and as server-sent events. For the loop's thread. */
#ifndef IL_HTTP_SUBSCRIBERS_H
#define IL_HTTP_SUBSCRIBERS_H

#include "http/exchange.h"

typedef struct il_subscribers il_subscribers;

il_subscribers *il_subscribers_open(il_server *server);
/* Sends each what it lacks, and lets go of those that have left or lost their key. */
void il_subscribers_update(il_subscribers *subscribers);
void il_subscribers_dismiss(il_subscribers *subscribers);
void il_subscribers_close(il_subscribers *subscribers);

void il_serve_events(il_exchange *exchange);
void il_serve_subscription(il_exchange *exchange);

#endif
