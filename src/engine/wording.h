/* What the engines' messages have in common on their way to a user. */
#ifndef IL_ENGINE_WORDING_H
#define IL_ENGINE_WORDING_H

#include "sql/builder.h"

/* `text` with each snapshot's name replaced by its model's. */
const char *il_without_snapshots(il_arena *arena, const char *text);
/* Fails with the first line of `text`, and a few more as the detail. */
il_status il_fail_with_lines(il_arena *arena, const char *text, il_error *err);
/* il_sql_blame for an engine that counts characters. */
void il_blame_character(const il_sql *sql, size_t characters, il_error *err);

/* The same for a line from 1, and the characters that come before the place in it. */
void il_blame_line(const il_sql *sql, int64_t line, int64_t characters, il_error *err);

/* A known trouble, recognised by a piece of the engine's message or by its code. */
typedef struct il_remedy {
    const char *sign;
    il_status status;
    const char *hint;
} il_remedy;

/* Gives `err` the status and hint of the first remedy whose sign is in `text`. */
il_status il_apply_remedy(const il_remedy *remedies, size_t count, const char *text, il_error *err);

#endif
