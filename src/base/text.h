/* Strings: a builder, lists and comparisons. Letter case is ASCII's, as it is in the engines. */
#ifndef IL_BASE_TEXT_H
#define IL_BASE_TEXT_H

#include "base/arena.h"

typedef IL_VEC(const char *) il_strings;

/* `text` is always terminated, and lives in the arena. */
typedef struct il_buf {
    il_arena *arena;
    char *text;
    size_t length, capacity;
} il_buf;

il_buf il_buf_new(il_arena *arena);
void il_buf_add(il_buf *buf, const char *bytes, size_t length);
/* Adds `length` bytes for the caller to fill, and returns where they start. */
char *il_buf_extend(il_buf *buf, size_t length);
void il_buf_puts(il_buf *buf, const char *text);
void il_buf_putc(il_buf *buf, char character);
void il_buf_printf(il_buf *buf, const char *format, ...) IL_PRINTF(2, 3);

/* NULL equals only NULL. */
bool il_equal(const char *left, const char *right);
bool il_equal_nocase(const char *left, const char *right);
bool il_starts_with(const char *text, const char *prefix);
bool il_ends_with(const char *text, const char *suffix);
const char *il_find_last(const char *bytes, char wanted, size_t length); /* or NULL */
/* In any letter case. `words` ends with NULL. */
bool il_is_one_of(const char *text, const char *const *words);

static inline char il_ascii_lower(char character) {
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}
char *il_lower(il_arena *arena, const char *text);

/* The whole of `text` as a decimal integer. */
bool il_parse_int(const char *text, int64_t *number);
/* "1 row", "1,200 rows". */
char *il_counted(il_arena *arena, int64_t count, const char *noun);

/* Splits at any of `separators`, and leaves out empty pieces. */
il_strings il_split(il_arena *arena, const char *text, const char *separators);
char *il_join(il_arena *arena, il_strings strings, const char *separator);
char *il_join_first(il_arena *arena, il_strings strings, size_t most); /* "a, b, and 3 more" */
bool il_strings_have(il_strings strings, const char *text);            /* in any letter case */
void il_strings_sort(il_strings strings);

#endif
