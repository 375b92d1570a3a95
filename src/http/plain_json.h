/* A fast path for the usual event: an object of strings without escapes, numbers and booleans.
 * Building jansson's tree for one costs several times as much. This judges nothing: at any doubt it
 * gives up, and the caller reads the event again with jansson. */
#ifndef IL_HTTP_PLAIN_JSON_H
#define IL_HTTP_PLAIN_JSON_H

#include "http/json_input.h"
#include "state/stream_event.h"

enum { IL_LONGEST_PLAIN_TEXT = 1024 };

typedef struct il_plain_member {
    il_event_field field; /* its texts point into the two below */
    bool is_null;
    char name[IL_LONGEST_PLAIN_TEXT], text[IL_LONGEST_PLAIN_TEXT];
} il_plain_member;

/* Reads `"name": value`. The caller must find a comma or a brace after it. */
bool il_plain_member_read(il_json_input *input, il_plain_member *member);

#endif
