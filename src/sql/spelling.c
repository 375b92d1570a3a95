/* The spelling of a query that fingerprints are made from. Any change to it, or to the roles that
 * the parser gives, rebuilds users' tables: tests/c/test_query.c pins some digests for that. */
#include <string.h>

#include "sql/facts.h"

/* The first span of tree->unnamed that ends after `index`. */
static size_t first_unnamed(const il_tree *tree, uint32_t index) {
    size_t low = 0, high = tree->unnamed.count;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (tree->unnamed.items[middle].end <= index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* DuckDB copies a type's name, or current_date, into the name of a column without an alias. */
static bool is_copied(const il_tree *tree, uint32_t index) {
    const size_t found = first_unnamed(tree, index);
    return tree->text->dialect->naming.names_by_text && found < tree->unnamed.count &&
           tree->unnamed.items[found].start <= index;
}

/* Or what may be one: in column:a.b, the case of a and b counts. */
static bool is_json_key(const il_tree *tree, uint32_t index) {
    return tree->text->dialect->syntax.colon_paths && index &&
           (tree->tokens[index - 1].kind == IL_TOKEN_DOT ||
            il_token_is(tree->text, il_tree_token(tree, index - 1), ":"));
}

static bool case_counts(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    if (token->kind == IL_TOKEN_NUMBER) return false;
    if (token->kind != IL_TOKEN_WORD) return true;
    if (tree->text->dialect->naming.folds) return is_json_key(tree, index);
    switch (token->role) {
    case IL_ROLE_KEYWORD:
    case IL_ROLE_FUNCTION: return false;
    case IL_ROLE_TYPE: return !il_keyword_has(token->keyword, IL_SPELT) && is_copied(tree, index);
    case IL_ROLE_COLUMN: return !il_is_volatile(tree, index) || is_copied(tree, index);
    default: return true;
    }
}

/* Between two strings, a line end makes them one. */
static bool continues_string(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    return index && token->kind == IL_TOKEN_STRING && token[-1].kind == IL_TOKEN_STRING &&
           tree->text->dialect->syntax.strings_continue &&
           memchr(tree->text->buf.text + token[-1].end, '\n', token->start - token[-1].end);
}

void il_spell_tokens(il_buf *out, const il_tree *tree, il_span span) {
    size_t length = 0;
    for (uint32_t at = span.start; at < span.end; at++)
        length += 1 + tree->tokens[at].end - tree->tokens[at].start;
    char *next = il_buf_extend(out, length);
    for (uint32_t at = span.start; at < span.end; at++) {
        const char *letter = tree->text->buf.text + tree->tokens[at].start;
        const char *end = tree->text->buf.text + tree->tokens[at].end;
        *next++ = continues_string(tree, at) ? '\n' : ' ';
        if (case_counts(tree, at))
            while (letter < end) *next++ = *letter++;
        else
            while (letter < end) *next++ = il_ascii_lower(*letter++);
    }
}
