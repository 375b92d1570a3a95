/* The little of Arrow's C data interface that the engines need. */
#ifndef IL_ENGINE_FIELDS_H
#define IL_ENGINE_FIELDS_H

#include <arrow-adbc/adbc.h>

#include "base/text.h"

#define IL_TYPE_KEY "interlace.type"
#define IL_DIALECT_KEY "interlace.dialect"
#define IL_SHAPE_KEY "interlace.arrow" /* the field's shape when it was sent */

/* A deep copy, which its own `release` frees. */
void il_field_copy(const struct ArrowSchema *from, struct ArrowSchema *to);
/* These change a field of such a copy. `pairs` are keys and values in turn. */
void il_field_set_name(struct ArrowSchema *field, const char *name);
void il_field_set_format(struct ArrowSchema *field, const char *format);
void il_field_set_metadata(struct ArrowSchema *field, il_strings pairs);
const char *il_field_metadata(il_arena *arena, const struct ArrowSchema *field, const char *key);

/* The field's format, the same for each layout of a type: "u" also for large strings and views. */
const char *il_field_format(il_arena *arena, const struct ArrowSchema *field);
/* The whole type as text, children included. */
const char *il_field_shape(il_arena *arena, const struct ArrowSchema *field);

bool il_field_is_list(const struct ArrowSchema *field); /* of any layout */
/* Names a kind of value in `array`, at any depth, that is no finite time in whole microseconds; or
 * NULL. */
const char *il_exotic_time(const struct ArrowSchema *field, const struct ArrowArray *array);

/* Plain fields are strings, signed integers, booleans and nulls. */
bool il_field_is_plain(const struct ArrowSchema *field);
bool il_is_null(const struct ArrowArray *array, int64_t row);
const char *il_plain_text(il_arena *arena, const struct ArrowSchema *field,
                          const struct ArrowArray *array, int64_t row);

#endif
