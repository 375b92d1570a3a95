#include "sql/token.h"

#include <string.h>

#include "base/utf8.h"

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool is_ascii_letter(char character) {
    return (uint8_t)((character | 0x20) - 'a') < 26 || character == '_';
}

static bool is_letter(char character) {
    return is_ascii_letter(character) || (unsigned char)character >= 0x80;
}

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

static size_t unicode_space_length(const char *at) {
    uint32_t point = 0;
    const size_t length = il_utf8_decode(at, &point);
    const bool space = point == 0xA0 || (point >= 0x2000 && point <= 0x200F) || point == 0x202F ||
                       point == 0x205F || point == 0x2060 || point == 0x3000 || point == 0xFEFF;
    return space ? length : 0;
}

static size_t wide_space_length(const il_dialect *dialect, const char *at) {
    return (uint8_t)*at >= 0xC2 && dialect->syntax.unicode_spaces ? unicode_space_length(at) : 0;
}

static const char *skip_space(const il_dialect *dialect, const char *at) {
    for (;;) {
        while (*at == ' ') at++;
        const size_t length = (*at >= '\t' && *at <= '\r') ? 1 : wide_space_length(dialect, at);
        if (!length) return at;
        at += length;
    }
}

static const char *skip_word(const il_dialect *dialect, const char *at) {
    while (is_ascii_letter(*at)) at++;
    while ((is_letter(*at) || is_digit(*at) || *at == '$') && !wide_space_length(dialect, at)) at++;
    return at;
}

static const char *skip_digits(const char *at) {
    while (is_digit(*at) || (*at == '_' && is_digit(at[1]))) at++;
    return at;
}

static const char *skip_number(const il_dialect *dialect, const char *at) {
    if (at[0] == '0' && is_one_of(at[1], "xXbB") && is_one_of(at[2], "0123456789abcdefABCDEF"))
        return skip_word(dialect, at);
    at = skip_digits(at);
    if (at[0] == '.' && at[1] != '.') at = skip_digits(at + 1);
    if (il_ascii_lower(*at) == 'e') {
        const char *exponent = at + 1 + is_one_of(at[1], "+-");
        if (is_digit(*exponent)) at = skip_digits(exponent);
    }
    return dialect->syntax.number_suffixes ? skip_word(dialect, at) : at; /* 1L, 2.5BD */
}

/* The functions that skip something closed return NULL when it is not. */
static const char *skip_quoted(const char *at, const char *end, bool escapes) {
    const char quote = *at;
    for (at++; at < end; at++) {
        if (*at == '\\' && escapes) {
            at++;
        } else if (*at == quote) {
            if (at[1] != quote) return at + 1;
            at++;
        }
    }
    return NULL;
}

/* A string on the next line continues an E'' string, escapes and all. */
static const char *skip_escape_string(const char *at, const char *end) {
    while ((at = skip_quoted(at, end, true))) {
        const size_t gap = strspn(at, " \t\r\n");
        if (at[gap] != '\'' || !memchr(at, '\n', gap)) break;
        at += gap;
    }
    return at;
}

static const char *skip_block_comment(const il_dialect *dialect, const char *at, const char *end) {
    for (size_t depth = 0; at < end;) {
        if (at[0] == '/' && at[1] == '*' && !(depth && dialect->syntax.flat_comments)) {
            depth++;
            at += 2;
        } else if (at[0] == '*' && at[1] == '/') {
            at += 2;
            if (!--depth) return at;
        } else {
            at++;
        }
    }
    return NULL;
}

static const char *skip_line_comment(const il_dialect *dialect, const char *at, const char *end) {
    for (; at < end && *at != '\n' && *at != '\r'; at++)
        if (dialect->syntax.comments_continue && at[0] == '\\' && at[1] == '\n') at++;
    return at;
}

/* The length of the $tag$ that opens a dollar string, or 0. */
static size_t dollar_tag_length(const char *at) {
    size_t length = 1;
    while (is_letter(at[length]) || (length > 1 && is_digit(at[length]))) length++;
    return at[length] == '$' ? length + 1 : 0;
}

static const char *skip_listed_operator(const char *const *operators, const char *at) {
    for (; *operators; operators++)
        if (il_starts_with(at, *operators)) return at + strlen(*operators);
    return at + 1;
}

/* Postgres's rule: the longest run, short of a comment, and less the signs at its end unless it
 * holds a character that no standard operator has. No operator is longer than a name. */
static const char *skip_operator(const il_dialect *dialect, const char *start) {
    if (start[0] == ':') return start + 1 + is_one_of(start[1], ":=");
    if (dialect->syntax.operators) return skip_listed_operator(dialect->syntax.operators, start);
    const char *at = start;
    bool unusual = false;
    for (; is_one_of(*at, "+-*/<>=~!@#%^&|`?") && at - start < 63; at++) {
        if ((at[0] == '-' && at[1] == '-') || (at[0] == '/' && at[1] == '*')) break;
        unusual |= !is_one_of(*at, "+-*/<>=");
    }
    while (!unusual && at > start && is_one_of(at[-1], "+-")) at--;
    return at > start ? at : start + 1;
}

typedef struct lexeme {
    il_token_kind kind;
    const char *end;
} lexeme;

static lexeme scan_word(const il_dialect *dialect, const char *at, const char *end) {
    const char prefix = il_ascii_lower(at[0]);
    if (dialect->syntax.raw_strings) {
        if (is_one_of(prefix, "rx") && is_one_of(at[1], "'\""))
            return (lexeme){IL_TOKEN_STRING, skip_quoted(at + 1, end, false)};
    } else if (at[1] == '\'') {
        if (prefix == 'e') return (lexeme){IL_TOKEN_STRING, skip_escape_string(at + 1, end)};
        if (is_one_of(prefix, "bxn"))
            return (lexeme){IL_TOKEN_STRING, skip_quoted(at + 1, end, dialect->backslash_escapes)};
    } else if (prefix == 'u' && at[1] == '&' && at[2] == '\'') {
        return (lexeme){IL_TOKEN_STRING, skip_quoted(at + 2, end, false)};
    }
    return (lexeme){IL_TOKEN_WORD, skip_word(dialect, at)};
}

static lexeme scan_dollar(const il_dialect *dialect, const char *at, const char *end) {
    const size_t tag = dialect->syntax.dollar_strings ? dollar_tag_length(at) : 0;
    if (!tag) return (lexeme){IL_TOKEN_PARAMETER, skip_word(dialect, at + 1)};
    for (const char *close = at + tag; (close = memchr(close, '$', (size_t)(end - close))); close++)
        if (strncmp(close, at, tag) == 0) return (lexeme){IL_TOKEN_STRING, close + tag};
    return (lexeme){IL_TOKEN_STRING, NULL};
}

static lexeme scan(const il_dialect *dialect, const char *at, const char *end) {
    if (at == end) return (lexeme){IL_TOKEN_END, at};
    if (is_letter(*at)) return scan_word(dialect, at, end);
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return (lexeme){IL_TOKEN_NUMBER, skip_number(dialect, at)};
    if (*at == dialect->identifier_quote)
        return (lexeme){IL_TOKEN_QUOTED, skip_quoted(at, end, false)};
    if ((at[0] == '-' || (at[0] == '/' && dialect->syntax.slash_comments)) && at[1] == at[0])
        return (lexeme){IL_TOKEN_LINE_COMMENT, skip_line_comment(dialect, at, end)};
    if (at[0] == '/' && at[1] == '*')
        return (lexeme){IL_TOKEN_BLOCK_COMMENT, skip_block_comment(dialect, at, end)};
    switch (*at) {
    case '\'':
    case '"': return (lexeme){IL_TOKEN_STRING, skip_quoted(at, end, dialect->backslash_escapes)};
    case '$': return scan_dollar(dialect, at, end);
    case '(':
    case '[':
    case '{': return (lexeme){IL_TOKEN_OPEN, at + 1};
    case ')':
    case ']':
    case '}': return (lexeme){IL_TOKEN_CLOSE, at + 1};
    case ',': return (lexeme){IL_TOKEN_COMMA, at + 1};
    case '.': return (lexeme){IL_TOKEN_DOT, at + 1};
    case ';': return (lexeme){IL_TOKEN_SEMICOLON, at + 1};
    default: return (lexeme){IL_TOKEN_OPERATOR, skip_operator(dialect, at)};
    }
}

static il_token as_token(const char *text, size_t length, size_t start, lexeme found) {
    if (!found.end) return (il_token){IL_TOKEN_UNCLOSED, start, length};
    return (il_token){found.kind, start, (size_t)(found.end - text)};
}

il_token il_token_scan(const il_dialect *dialect, const char *text, size_t length, size_t offset) {
    const size_t start = (size_t)(skip_space(dialect, text + offset) - text);
    return as_token(text, length, start, scan(dialect, text + start, text + length));
}

il_token il_token_next(const il_sql *sql, size_t offset) {
    const char *text = sql->buf.text;
    for (const char *at = text + offset;;) {
        const size_t start = (size_t)(skip_space(sql->dialect, at) - text);
        const lexeme found = scan(sql->dialect, text + start, text + sql->buf.length);
        at = found.end;
        if (!at || (found.kind != IL_TOKEN_LINE_COMMENT && found.kind != IL_TOKEN_BLOCK_COMMENT))
            return as_token(text, sql->buf.length, start, found);
    }
}

static char *unquote(il_arena *arena, const char *at, const char *close, bool escapes) {
    static const char escaped[] = "\\'\"nrt", meant[] = "\\'\"\n\r\t";
    char *value = il_alloc(arena, (size_t)(close - at)), *out = value;
    for (at++; at < close; at++) {
        if (*at == '\\' && escapes) {
            if (!is_one_of(*++at, escaped)) return NULL;
            *out++ = meant[strchr(escaped, *at) - escaped];
            continue;
        }
        if (*at == *close && at[1] != *close) return NULL; /* continued on another line */
        at += *at == *close;
        *out++ = *at;
    }
    return value;
}

char *il_token_value(il_arena *arena, const il_sql *sql, il_token token) {
    const char *start = sql->buf.text + token.start, *last = sql->buf.text + token.end - 1;
    if (token.kind == IL_TOKEN_QUOTED) return unquote(arena, start, last, false);
    if (token.kind != IL_TOKEN_STRING) return il_strndup(arena, start, token.end - token.start);
    switch (il_ascii_lower(*start)) {
    case '\'':
    case '"': return unquote(arena, start, last, sql->dialect->backslash_escapes);
    case 'e': return unquote(arena, start + 1, last, true);
    case 'n':
    case 'r': return unquote(arena, start + 1, last, false);
    case '$': {
        const size_t tag = dollar_tag_length(start);
        return il_strndup(arena, start + tag, token.end - token.start - (2 * tag));
    }
    default: return NULL;
    }
}

il_status il_token_fail_unclosed(const il_sql *sql, il_token token, il_error *err) {
    const char first = sql->buf.text[token.start];
    const char *thing = first == sql->dialect->identifier_quote ? "quoted name" : "string";
    il_error_set(err, IL_EDEFINITION, (il_location){0}, "this %s is never closed",
                 first == '/' ? "comment" : thing);
    if (first == '/' && !sql->dialect->syntax.flat_comments)
        il_hint(err, "comments nest: each /* inside one needs a */ of its own");
    return il_sql_blame(sql, token.start, err);
}
