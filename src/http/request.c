#include "http/request.h"

#include <event2/http.h>
#include <string.h>

enum { FAIL = -1, LINE_PUNCTUATION = sizeof ": \r\n" - 1 };

static int add_to_head(il_request_reader *self, il_buf *part, const char *at, size_t length) {
    self->head_length += length;
    il_buf_add(part, at, length);
    return self->head_length > IL_LARGEST_HEAD ? FAIL : 0;
}

static int on_target(llhttp_t *parser, const char *at, size_t length) {
    il_request_reader *self = parser->data;
    return add_to_head(self, &self->target, at, length);
}

static int on_name(llhttp_t *parser, const char *at, size_t length) {
    il_request_reader *self = parser->data;
    return add_to_head(self, &self->name, at, length);
}

static int on_value(llhttp_t *parser, const char *at, size_t length) {
    il_request_reader *self = parser->data;
    return add_to_head(self, &self->value, at, length);
}

/* Trailers come here too, and must not pass for headers that were judged. */
static int on_header(llhttp_t *parser) {
    il_request_reader *self = parser->data;
    il_arena *arena = self->exchange->arena;
    while (self->value.length && strchr(" \t", self->value.text[self->value.length - 1]))
        self->value.length--;
    if (!self->has_head)
        IL_PUSH(arena, self->exchange->headers,
                {il_strndup(arena, self->name.text, self->name.length),
                 il_strndup(arena, self->value.text, self->value.length)});
    self->name.length = self->value.length = 0;
    self->head_length += LINE_PUNCTUATION;
    return 0;
}

static int on_head(llhttp_t *parser) {
    il_request_reader *self = parser->data;
    il_exchange *exchange = self->exchange;
    struct evhttp_uri *uri =
        evhttp_uri_parse_with_flags(self->target.text, EVHTTP_URI_NONCONFORMANT);
    if (!uri) return FAIL;
    exchange->method = llhttp_method_name((llhttp_method_t)parser->method);
    exchange->path = il_strdup(exchange->arena, evhttp_uri_get_path(uri));
    exchange->query = il_strdup(exchange->arena, evhttp_uri_get_query(uri));
    evhttp_uri_free(uri);
    parser->upgrade = 0; /* an offer of another protocol is ignored */
    self->has_head = true;
    self->stated_length = parser->content_length;
    self->has_body = parser->content_length || (parser->flags & F_TRANSFER_ENCODING);
    self->keeps_alive = llhttp_should_keep_alive(parser);
    self->is_old = parser->http_major < 1 || parser->http_minor < 1;
    self->progress = IL_REQUEST_HAS_HEAD;
    return HPE_PAUSED;
}

static int on_body(llhttp_t *parser, const char *at, size_t length) {
    il_request_reader *self = parser->data;
    struct evbuffer *body = self->exchange->received;
    if (evbuffer_get_length(body) + length <= IL_LARGEST_BODY)
        return evbuffer_add(body, at, length);
    self->progress = IL_REQUEST_IS_TOO_LARGE;
    return FAIL;
}

static int on_end(llhttp_t *parser) {
    il_request_reader *self = parser->data;
    il_exchange *exchange = self->exchange;
    exchange->body_length = evbuffer_get_length(exchange->received);
    if (exchange->body_length)
        exchange->body = (const char *)evbuffer_pullup(exchange->received, -1);
    self->progress = IL_REQUEST_IS_WHOLE;
    return HPE_PAUSED;
}

static const llhttp_settings_t callbacks = {
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_header_value_complete = on_header,
    .on_headers_complete = on_head,
    .on_body = on_body,
    .on_message_complete = on_end,
};

void il_request_begin(il_request_reader *reader, il_exchange *exchange) {
    il_arena *arena = exchange->arena;
    *reader = (il_request_reader){.exchange = exchange,
                                  .target = il_buf_new(arena),
                                  .name = il_buf_new(arena),
                                  .value = il_buf_new(arena)};
    llhttp_init(&reader->parser, HTTP_REQUEST, &callbacks);
    reader->parser.data = reader;
}

/* Runs at least once: a request without a body ends on no further byte. */
il_request_progress il_request_read(il_request_reader *reader, struct evbuffer *input) {
    reader->progress = IL_REQUEST_NEEDS_MORE;
    do {
        const size_t length = evbuffer_get_contiguous_space(input);
        const char *bytes = length ? (const char *)evbuffer_pullup(input, (ev_ssize_t)length) : "";
        const llhttp_errno_t outcome = llhttp_execute(&reader->parser, bytes, length);
        if (outcome == HPE_PAUSED) {
            evbuffer_drain(input, (size_t)(llhttp_get_error_pos(&reader->parser) - bytes));
            llhttp_resume(&reader->parser);
            return reader->progress;
        }
        if (outcome != HPE_OK)
            return reader->progress == IL_REQUEST_IS_TOO_LARGE ? reader->progress
                                                               : IL_REQUEST_IS_MALFORMED;
        evbuffer_drain(input, length);
    } while (evbuffer_get_length(input));
    return IL_REQUEST_NEEDS_MORE;
}
