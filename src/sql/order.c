/* Whether the order of rows matters to a query. It does, unless every part is known not to care. */
#include <assert.h>

#include "sql/facts.h"
#include "sql/function.h"

static const il_tree *parse_again(il_arena *arena, const il_query *query) {
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(arena, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    return tree;
}

static bool keyword_needs_order(const il_lexeme *token) {
    switch (token->keyword) {
    case IL_KW_ASOF:
    case IL_KW_COLLATE: /* of values that compare equal, a group keeps the first */
    case IL_KW_FETCH:
    case IL_KW_LIMIT:
    case IL_KW_OFFSET:
    case IL_KW_ROWS: return true;
    case IL_KW_DISTINCT: return token[1].keyword == IL_KW_ON;
    case IL_KW_ARRAY: return token[1].opens_query;
    default: return false;
    }
}

static bool call_needs_order(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    if (token->keyword == IL_KW_ROLLUP || token->keyword == IL_KW_CUBE) return false;
    return !(il_function_traits(tree, index) &
             (IL_SCALAR | IL_ANY_ORDER | IL_MAKES_ROWS | IL_READS_FILES));
}

static bool token_needs_order(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    switch (token->role) {
    case IL_ROLE_KEYWORD: return keyword_needs_order(token);
    case IL_ROLE_FUNCTION: return call_needs_order(tree, index);
    case IL_ROLE_COLUMN:
    case IL_ROLE_FIELD: return il_is_row_address(tree, index);
    default: return false;
    }
}

bool il_query_needs_order(const il_query *query) {
    il_arena *scratch = il_arena_new();
    const il_tree *tree = parse_again(scratch, query);
    bool needs = il_why_opaque(tree) != NULL;
    for (uint32_t at = 0; at < tree->count && !needs; at++) needs = token_needs_order(tree, at);
    il_arena_free(scratch);
    return needs;
}

bool il_query_is_ordered(const il_query *query) {
    il_arena *scratch = il_arena_new();
    const il_statement *statement = parse_again(scratch, query)->root;
    while (!statement->order.count && statement->terms.count == 1 &&
           statement->terms.items[0].nested)
        statement = statement->terms.items[0].nested;
    const bool ordered = statement->order.count > 0;
    il_arena_free(scratch);
    return ordered;
}
