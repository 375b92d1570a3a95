/* SQL text that remembers which file each piece came from, so that an engine's error can point at
 * the user's line. Names and values enter only through quoting that knows the dialect. */
#ifndef IL_SQL_BUILDER_H
#define IL_SQL_BUILDER_H

#include "base/error.h"
#include "sql/dialect.h"

/* Text as the user wrote it. `start` is the place of text[0]. */
typedef struct il_source {
    const char *text;
    il_location start;
    const struct il_source *caller; /* for a macro's body: the text that called it, or NULL */
    size_t call_offset;
} il_source;

typedef struct il_segment {
    size_t offset, length;
    const il_source *source;
    size_t source_offset;
    bool verbatim; /* otherwise all of it stands for the text at source_offset */
} il_segment;

typedef struct il_sql {
    il_buf buf;
    const il_dialect *dialect;
    IL_VEC(il_segment) segments; /* in order; generated text has none */
} il_sql;

il_sql *il_sql_new(il_arena *arena, const il_dialect *dialect);
/* Borrows `text`, which is terminated at `length`. */
il_sql *il_sql_from_source(il_arena *arena, const il_dialect *dialect, const char *text,
                           size_t length, il_location start);

/*   %I  an identifier           %T  a const il_table *      %C  an il_strings, as "a", "b"
 *   %L  a string literal, or NULL for NULL                  %d  an int      %D  an int64_t
 *   %Q  a const il_sql *, with its places                   %s  text that is SQL already */
void il_sql_append(il_sql *sql, const char *format, ...);
void il_sql_vappend(il_sql *sql, const char *format, va_list arguments);
il_sql *il_sql_format(il_arena *arena, const il_dialect *dialect, const char *format, ...);

/* Appends bytes [start, end) of `from`, with their places. */
void il_sql_copy(il_sql *sql, const il_sql *from, size_t start, size_t end);
/* Appends `text` as the stand-in for what `from` has at `offset`. */
void il_sql_substitute(il_sql *sql, const char *text, const il_sql *from, size_t offset);

il_location il_source_locate(const il_source *source, size_t offset);
/* The place of a byte; `file` is NULL in generated text. */
il_location il_sql_locate(const il_sql *sql, size_t offset);
/* Gives `err` that place if it has none, and names the calls that led into a macro. */
il_status il_sql_blame(const il_sql *sql, size_t offset, il_error *err);

#endif
