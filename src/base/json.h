/* Writes JSON that libyaml reads back unchanged. Malformed UTF-8 becomes U+FFFD. */
#ifndef IL_BASE_JSON_H
#define IL_BASE_JSON_H

#include "base/value.h"

void il_json_write_string(il_buf *out, const char *text);
void il_json_write(il_buf *out, const il_value *value, bool indented);
char *il_json(il_arena *arena, const il_value *value); /* on one line */

#endif
