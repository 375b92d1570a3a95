/* How each dialect says what strategies and checks need. Formats are il_sql_append's. */
#ifndef IL_EXEC_PHRASES_H
#define IL_EXEC_PHRASES_H

#include "exec/column_types.h"

typedef struct il_phrases {
    const char *text_type, *double_type, *timestamp_type;
    const char *same;    /* %Q and %Q are equal or both NULL, in a form that joins by hashing */
    const char *matches; /* the text %Q has a match of the pattern %L */
    const char *microseconds;              /* of the time %Q since 1970 */
    const char *nested_text, *binary_text; /* text that tells values of %Q apart; NULL: a cast */
    const char *exact_text;                /* the text %Q without its collation; or NULL */
    const char *incomparable[4];           /* types with these in their names have no equality */
    /* One statement that replaces the rows of %T that meet %Q, by %Q. NULL: a transaction does. */
    const char *overwrite;
    const char *index;    /* makes lookups in %T by %C cheap; NULL where scans already are */
    const char *analyze;  /* tells the planner about a new table %T; or NULL */
    const char *row_hash; /* a number of 64 bits for the values %Q, which can be summed */
    bool hash_skips_null;
    const char *position; /* a row's place in its table; NULL where tables have no order */
} il_phrases;

const il_phrases *il_phrases_of(const il_dialect *dialect);

/* A column, with its table's alias if that is not NULL. */
il_sql *il_phrase_column(il_arena *arena, const il_dialect *dialect, const char *alias,
                         const char *name);
/* These take a value and its type, and allocate where the value is. */
const il_sql *il_phrase_text(const il_sql *value, const char *type);
/* The value in a form that the engine can compare, also with a value of a similar type. */
const il_sql *il_phrase_equatable(const il_sql *value, const char *type);
/* A form that is the same only for the very same value of this type, where the engine takes 30 days
 * for 1 month, -0.0 for 0.0, or "a" for "A". It may be a struct, and need not be NULL for NULL. */
const il_sql *il_phrase_comparable(const il_sql *value, const char *type);
/* A date or timestamp as it is, and text read as a timestamp. */
const il_sql *il_phrase_time(const il_sql *value, const char *type);
const il_sql *il_phrase_microseconds(const il_sql *value, const char *type);

/* An instant to compare with il_phrase_time of a `type`. For a date it is rounded up. */
const il_sql *il_phrase_instant(il_arena *arena, const il_dialect *dialect, int64_t instant,
                                const char *type);

#endif
