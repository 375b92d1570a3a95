/* Clients' connections: libevent moves the bytes, and llhttp reads them. A connection has one
 * request in hand at a time. Every limit on what arrives is kept here, and refused with a JSON
 * error. */
#ifndef IL_HTTP_CONNECTIONS_H
#define IL_HTTP_CONNECTIONS_H

#include "http/exchange.h"

typedef struct il_connections il_connections;

typedef struct il_request_handlers {
    /* Judges a request by its head, before its body is read; and again if the body was slow to
     * come. Returns 0, or the status that goes with `err`. */
    int (*admit)(il_exchange *exchange, il_error *err);
    /* Takes a whole request over. */
    void (*handle)(il_exchange *exchange);
} il_request_handlers;

/* NULL if it cannot listen, with errno set. */
il_connections *il_connections_open(il_server *server, const struct sockaddr *address, int size,
                                    il_request_handlers handlers);
int il_connections_socket(const il_connections *connections);
/* Listens while there is room for another connection. Until then, clients wait in the backlog. */
void il_connections_admit(const il_connections *connections);
void il_connections_stop_listening(il_connections *connections);
void il_connections_close(il_connections *connections); /* once all is answered; takes NULL */

/* Cancels the exchange's job if the client leaves. The connection ends with this answer. */
void il_exchange_stop_on_close(il_exchange *exchange);

/* Sends the exchange's reply, and frees it. */
void il_exchange_answer(il_exchange *exchange);

/* Or else an answer goes out in pieces, until il_chunks_end frees the exchange. */
void il_chunks_begin(il_exchange *exchange);
bool il_chunks_are_wanted(const il_exchange *exchange);
size_t il_chunks_unsent(const il_exchange *exchange);
void il_chunks_send(il_exchange *exchange, const il_buf *piece);
void il_chunks_end(il_exchange *exchange);

#endif
