/* Splits SQL text as each engine's own lexer does. It allocates nothing and never fails: what is
 * not closed becomes a token of its own kind. Text is terminated at `length`. */
#ifndef IL_SQL_TOKEN_H
#define IL_SQL_TOKEN_H

#include <string.h>

#include "sql/builder.h"

typedef enum il_token_kind {
    IL_TOKEN_END,
    IL_TOKEN_WORD,   /* a keyword or an unquoted name */
    IL_TOKEN_QUOTED, /* a quoted name */
    IL_TOKEN_STRING, /* with its prefix: 'a', E'a', $tag$a$tag$ */
    IL_TOKEN_NUMBER,
    IL_TOKEN_PARAMETER, /* $1, $name */
    IL_TOKEN_OPERATOR,  /* also : :: := => and any stray character */
    IL_TOKEN_OPEN,      /* ( [ { */
    IL_TOKEN_CLOSE,
    IL_TOKEN_COMMA,
    IL_TOKEN_DOT,
    IL_TOKEN_SEMICOLON,
    IL_TOKEN_LINE_COMMENT, /* without its line end */
    IL_TOKEN_BLOCK_COMMENT,
    IL_TOKEN_UNCLOSED, /* a string, quoted name or comment that runs to the end of the text */
} il_token_kind;

typedef struct il_token {
    il_token_kind kind;
    size_t start, end;
} il_token;

/* The first token at or after `offset`; go on from its `end`. */
il_token il_token_scan(const il_dialect *dialect, const char *text, size_t length, size_t offset);
/* The same, past comments. */
il_token il_token_next(const il_sql *sql, size_t offset);

/* Whether the token is spelt `spelling`, in any letter case: a word, an operator or a bracket. */
static inline bool il_token_is(const il_sql *sql, il_token token, const char *spelling) {
    if (token.end - token.start != strlen(spelling)) return false;
    for (size_t at = token.start; at < token.end; at++, spelling++)
        if (il_ascii_lower(sql->buf.text[at]) != il_ascii_lower(*spelling)) return false;
    return true;
}
/* What a word, a quoted name or a string stands for, without its quotes. NULL for a string with a
 * backslash escape other than \\ \' \" \n \r \t, and for a binary or U& string. */
char *il_token_value(il_arena *arena, const il_sql *sql, il_token token);

/* The error for an IL_TOKEN_UNCLOSED token. */
il_status il_token_fail_unclosed(const il_sql *sql, il_token token, il_error *err);

#endif
