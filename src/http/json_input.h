/* Reads a request's JSON one value at a time, so that a long batch is never held as one tree. */
#ifndef IL_HTTP_JSON_INPUT_H
#define IL_HTTP_JSON_INPUT_H

#include <jansson.h>

#include "base/value.h"

typedef struct il_json_input {
    const char *start, *next, *end;
} il_json_input;

il_json_input il_json_input_new(const char *bytes, size_t length);
/* Both skip white space first. */
bool il_json_input_ended(il_json_input *input);
bool il_json_input_take(il_json_input *input, char punctuation);

/* The caller releases the value. Fails with IL_EUSAGE if the text is malformed or past a limit; and
 * with IL_EDATA, having moved past it, if it is JSON that cannot be stored as it is. */
il_status il_json_input_read(il_json_input *input, json_t **json, il_error *err);
/* One value, with nothing after it. */
il_status il_json_input_read_all(il_json_input *input, il_arena *arena, il_value **value,
                                 il_error *err);
/* Says that the text is malformed where the input stands. */
il_status il_json_input_fail(const il_json_input *input, const char *reason, il_error *err);

il_value *il_value_from_json(il_arena *arena, json_t *json);

#endif
