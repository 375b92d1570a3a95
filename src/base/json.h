/* Reads and writes JSON. Safe on any thread. */
#ifndef IL_BASE_JSON_H
#define IL_BASE_JSON_H

#include "base/value.h"

/* One value, whose numbers keep their spelling. `text` need not be terminated. A repeated key, a
 * NUL character, malformed UTF-8 and nesting past IL_MAX_VALUE_DEPTH are errors, like malformed
 * JSON: IL_EDEFINITION, with the line and column in the message. */
il_status il_json_parse(il_arena *arena, const char *text, size_t length, il_value **value,
                        il_error *err);

/* Malformed UTF-8 becomes U+FFFD. */
void il_json_write_string(il_buf *out, const char *text);
void il_json_write(il_buf *out, const il_value *value, bool indented);
char *il_json(il_arena *arena, const il_value *value); /* on one line */

#endif
