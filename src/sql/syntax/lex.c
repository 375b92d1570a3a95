/* Turns text into the array of tokens that the parser walks. */
#include <string.h>

#include "sql/query.h"
#include "sql/syntax/parser.h"

typedef struct lexer {
    il_tree *tree;
    IL_VEC(il_lexeme) tokens;
    uint32_t open[IL_MAX_SQL_DEPTH];
    size_t depth, open_cases;
} lexer;

il_status il_fail_too_deep(const il_sql *text, size_t offset, il_error *err) {
    il_error_set(err, IL_EDEFINITION, (il_location){0},
                 "the query is nested deeper than the limit of 1,000 levels");
    il_hint(err, "move inner parts into CTEs or into models of their own");
    return il_sql_blame(text, offset, err);
}

static bool continues_query(const il_lexeme *token) {
    switch (token->keyword) {
    case IL_KW_UNION:
    case IL_KW_EXCEPT:
    case IL_KW_INTERSECT:
    case IL_KW_MINUS:
    case IL_KW_ORDER:
    case IL_KW_LIMIT:
    case IL_KW_OFFSET:
    case IL_KW_FETCH: return true;
    default: return token->kind == IL_TOKEN_CLOSE || token->kind == IL_TOKEN_END;
    }
}

bool il_starts_query(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index], *next = token + 1;
    const il_dialect *dialect = tree->text->dialect;
    if (token->kind == IL_TOKEN_OPEN)
        return token->opens_query && continues_query(&tree->tokens[token->link + 1]);
    switch (token->keyword) {
    case IL_KW_SELECT:
    case IL_KW_WITH:
    case IL_KW_SUMMARIZE:
    case IL_KW_DESCRIBE:
    case IL_KW_SHOW:
    case IL_KW_PIVOT_WIDER:
    case IL_KW_PIVOT_LONGER: return true;
    case IL_KW_FROM: return index < 2 || tree->tokens[index - 2].keyword != IL_KW_TRIM;
    case IL_KW_DESC:
    case IL_KW_PIVOT:
    case IL_KW_UNPIVOT: return dialect->syntax.pivot_statements;
    case IL_KW_TABLE: return next->kind >= IL_TOKEN_WORD && next->kind <= IL_TOKEN_STRING;
    case IL_KW_VALUES: /* also a legal name for a column */
        return (next->kind == IL_TOKEN_OPEN && tree->text->buf.text[next->start] == '(') ||
               (dialect->syntax.bare_values &&
                (next->kind == IL_TOKEN_NUMBER || next->kind == IL_TOKEN_STRING));
    default: return false;
    }
}

static il_status close_bracket(lexer *state, il_token token, il_error *err) {
    const il_sql *text = state->tree->text;
    const char closing = text->buf.text[token.start];
    if (!state->depth) {
        il_error_set(err, IL_EDEFINITION, (il_location){0}, "this \"%c\" closes nothing", closing);
        return il_sql_blame(text, token.start, err);
    }
    const uint32_t index = state->open[--state->depth];
    il_lexeme *open = &state->tokens.items[index];
    const char opening = text->buf.text[open->start];
    if (strchr("()[]{}", opening)[1] != closing) {
        il_error_set(err, IL_EDEFINITION, (il_location){0},
                     "this \"%c\" does not match the \"%c\" on line %d", closing, opening,
                     il_sql_locate(text, open->start).line);
        return il_sql_blame(text, token.start, err);
    }
    open->link = (uint32_t)state->tokens.count - 1;
    open->opens_query = opening == '(' && il_starts_query(state->tree, index + 1);
    return IL_OK;
}

static inline il_status add_token(lexer *state, il_token token, il_error *err) {
    il_tree *tree = state->tree;
    il_lexeme added = {(uint32_t)token.start, (uint32_t)token.end, .kind = (uint8_t)token.kind};
    const size_t index = state->tokens.count;
    if (token.kind == IL_TOKEN_WORD && !(index && tree->tokens[index - 1].kind == IL_TOKEN_DOT))
        added.keyword = (uint8_t)il_keyword_find(
            tree->text->dialect, tree->text->buf.text + token.start, token.end - token.start);
    IL_PUSH(tree->arena, state->tokens, added);
    tree->tokens = state->tokens.items;
    if (token.kind == IL_TOKEN_UNCLOSED) return il_token_fail_unclosed(tree->text, token, err);
    if (added.keyword == IL_KW_END && state->open_cases) state->open_cases--;
    if (added.keyword == IL_KW_CASE && ++state->open_cases > IL_MAX_SQL_DEPTH)
        return il_fail_too_deep(tree->text, token.start, err);
    if (token.kind == IL_TOKEN_CLOSE) return close_bracket(state, token, err);
    if (token.kind != IL_TOKEN_OPEN) return IL_OK;
    if (state->depth == IL_MAX_SQL_DEPTH) return il_fail_too_deep(tree->text, token.start, err);
    state->open[state->depth++] = (uint32_t)index;
    return IL_OK;
}

static il_status check_end(const lexer *state, il_token token, il_error *err) {
    const il_sql *text = state->tree->text;
    if (state->depth) {
        const size_t start = state->tokens.items[state->open[state->depth - 1]].start;
        il_error_set(err, IL_EDEFINITION, (il_location){0}, "this \"%c\" is never closed",
                     text->buf.text[start]);
        return il_sql_blame(text, start, err);
    }
    while (token.kind == IL_TOKEN_SEMICOLON) token = il_token_next(text, token.end);
    if (token.kind == IL_TOKEN_UNCLOSED) return il_token_fail_unclosed(text, token, err);
    if (token.kind == IL_TOKEN_END) return IL_OK;
    il_error_set(err, IL_EDEFINITION, (il_location){0},
                 "a second statement starts here, but only one query is allowed");
    il_hint(err, "remove it, or move it to a model of its own");
    return il_sql_blame(text, token.start, err);
}

static il_status check_text(const il_sql *text, il_error *err) {
    if (text->buf.length >= INT32_MAX) {
        il_error_set(err, IL_EDEFINITION, (il_location){0}, "the query is longer than 2 GiB");
        return il_sql_blame(text, 0, err);
    }
    const size_t readable = strlen(text->buf.text);
    if (readable == text->buf.length) return IL_OK;
    il_error_set(err, IL_EDEFINITION, (il_location){0}, "the query holds a NUL byte");
    il_hint(err, "save the file as UTF-8");
    return il_sql_blame(text, readable, err);
}

il_status il_lex(il_tree *tree, il_error *err) {
    IL_TRY(check_text(tree->text, err));
    lexer state;
    state.tree = tree;
    state.depth = state.open_cases = state.tokens.count = 0;
    /* Room for most queries, without asking for much on account of one long string. */
    state.tokens.capacity = tree->text->buf.length < 4096 ? (tree->text->buf.length / 3) + 4 : 2048;
    state.tokens.items = IL_NEW_ARRAY(tree->arena, il_lexeme, state.tokens.capacity);
    il_token token = il_token_next(tree->text, 0);
    while (token.kind == IL_TOKEN_SEMICOLON) token = il_token_next(tree->text, token.end);
    for (; token.kind != IL_TOKEN_END && token.kind != IL_TOKEN_SEMICOLON;
         token = il_token_next(tree->text, token.end))
        IL_TRY(add_token(&state, token, err));
    IL_TRY(check_end(&state, token, err));
    tree->count = (uint32_t)state.tokens.count;
    return add_token(&state, (il_token){IL_TOKEN_END, token.start, token.start}, err);
}
