/* Reads one request into an exchange, from bytes as they come. */
#ifndef IL_HTTP_REQUEST_H
#define IL_HTTP_REQUEST_H

#include <llhttp.h>

#include "http/exchange.h"

enum { IL_LARGEST_HEAD = 64 << 10 };

typedef enum il_request_progress {
    IL_REQUEST_NEEDS_MORE,
    IL_REQUEST_HAS_HEAD, /* said once, before any of the body is taken */
    IL_REQUEST_IS_WHOLE,
    IL_REQUEST_IS_MALFORMED,
    IL_REQUEST_IS_TOO_LARGE,
} il_request_progress;

typedef struct il_request_reader {
    llhttp_t parser;
    il_exchange *exchange;
    il_buf target, name, value;
    size_t head_length;
    il_request_progress progress;
    bool has_head;
    /* Known with the head. */
    bool has_body, keeps_alive, is_old; /* the last: HTTP/1.0 */
    uint64_t stated_length;
} il_request_reader;

void il_request_begin(il_request_reader *reader, il_exchange *exchange);
/* Takes from `input` no more than belongs to this request. */
il_request_progress il_request_read(il_request_reader *reader, struct evbuffer *input);

#endif
