/* Reads YAML, and so the JSON that Interlace itself writes, into values that know their places. */
#ifndef IL_BASE_YAML_H
#define IL_BASE_YAML_H

#include "base/value.h"

enum { IL_MAX_VALUE_DEPTH = 64 };

/* `start` is the place of text[0], and its `file` must outlive the result. An empty document is a
 * null. A plain scalar is a number only if JSON could spell it so: 007 stays a string.
 * A repeated key and a second document are errors. */
il_status il_yaml_parse(il_arena *arena, const char *text, size_t length, il_location start,
                        il_value **value, il_error *err);

/* The value of a literal in the program. */
il_value *il_yaml_constant(il_arena *arena, const char *yaml);

/* IL_INT or IL_FLOAT for a number as JSON spells it, and otherwise IL_STRING. */
il_value_kind il_number_kind(const char *text);
/* JSON's spelling of a number that YAML also takes as .5, 5., +5, 1_000, 0x1F or 0o17; else NULL.
 * What is more likely a code is none: 007, a telephone number, a long hash. */
const char *il_number_spelling(il_arena *arena, const char *text);

#endif
