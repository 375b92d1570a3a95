/* Expressions that strategies and checks need, made from a dialect's phrases. */
#ifndef IL_SQL_PHRASES_H
#define IL_SQL_PHRASES_H

#include "sql/builder.h"
#include "sql/types.h"

/* A column, with its table's alias if that is not NULL. */
il_sql *il_phrase_column(il_arena *arena, const il_dialect *dialect, const char *alias,
                         const char *name);
/* Whether one of `words`, which end with NULL, is anywhere in the name of the type. */
bool il_type_mentions(const char *type, const char *const *words);

/* These take a value and its type, and allocate where the value is. */
const il_sql *il_phrase_cast(const il_sql *value, const char *type);
const il_sql *il_phrase_text(const il_sql *value, const char *type);
/* The value in a form that the engine can compare, also with a value of a similar type. */
const il_sql *il_phrase_equatable(const il_sql *value, const char *type);
/* A form that is the same only for the very same value of this type, where the engine takes 30 days
 * for 1 month, -0.0 for 0.0, or "a" for "A". It may be a struct, and need not be NULL for NULL. */
const il_sql *il_phrase_comparable(const il_sql *value, const char *type);
/* A date or timestamp as it is, and text read as a zoned timestamp, so that an offset counts. */
const il_sql *il_phrase_time(const il_sql *value, const char *type);
const il_sql *il_phrase_microseconds(const il_sql *value, const char *type);

/* An instant to compare with il_phrase_time of a `type`. For a date it is rounded up. */
const il_sql *il_phrase_instant(il_arena *arena, const il_dialect *dialect, int64_t instant,
                                const char *type);

/* A value of this type, from its text. */
const il_sql *il_phrase_parsed(const il_sql *text, const char *type);
/* Two values of this type are equal or both NULL, in a form that joins by hashing. */
const il_sql *il_phrase_same(const il_sql *left, const il_sql *right, const char *type);
/* `perhaps` may be NULL, which some engines would give as the greater. */
const il_sql *il_phrase_greatest(const il_sql *value, const il_sql *perhaps);
/* EXCEPT ALL of two queries that give these `columns`. */
const il_sql *il_phrase_except_all(const il_sql *left, const il_sql *right, const il_sql *columns);
/* c0, c1 and so on. */
const il_sql *il_phrase_numbered(il_arena *arena, const il_dialect *dialect, size_t count);

#endif
