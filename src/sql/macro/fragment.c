#include "sql/macro/fragment.h"

il_spans il_split_arguments(const il_tree *tree, il_arena *arena, uint32_t open) {
    const uint32_t close = tree->tokens[open].link;
    il_spans arguments = {0};
    uint32_t start = open + 1;
    for (uint32_t at = start; at < close; at = il_tree_skip(tree, at)) {
        if (tree->tokens[at].kind != IL_TOKEN_COMMA) continue;
        IL_PUSH(arena, arguments, {start, at});
        start = at + 1;
    }
    if (start < close) IL_PUSH(arena, arguments, {start, close});
    return arguments;
}

static bool is(const il_tree *tree, uint32_t index, const char *spelling) {
    return il_token_is(tree->text, il_tree_token(tree, index), spelling);
}

static bool is_name(const il_lexeme *token) {
    return token->kind == IL_TOKEN_WORD || token->kind == IL_TOKEN_QUOTED;
}

bool il_is_atom(const il_tree *tree, il_span span) {
    if (il_tree_skip(tree, span.start) == span.end || il_tree_is_path(tree, span)) return true;
    return tree->tokens[span.start].role == IL_ROLE_FUNCTION &&
           il_tree_skip(tree, span.start + 1) == span.end;
}

bool il_counts_rows(const il_fragment *fragment, uint32_t index) {
    const il_lexeme *token = &fragment->tree->tokens[index];
    if (fragment->sees_outer_columns[index]) return false;
    if (token->keyword == IL_KW_OVER) return token->role == IL_ROLE_KEYWORD;
    return token->keyword == IL_KW_COUNT && token->role == IL_ROLE_FUNCTION &&
           token[1].link <= index + 3 && token[2].role != IL_ROLE_COLUMN;
}

/* Elsewhere, `->` takes a field of JSON. */
static bool takes_lambdas(const il_tree *tree, uint32_t name) {
    static const char *const starts[] = {"list_",  "array_",   "map_",   "transform",
                                         "filter", "apply",    "reduce", "aggregate",
                                         "exists", "zip_with", "forall"};
    if (!is_name(&tree->tokens[name])) return false;
    const char *function = il_lower(tree->arena, il_tree_name(tree, name));
    for (size_t i = 0; i < IL_COUNT(starts); i++)
        if (il_starts_with(function, starts[i])) return true;
    return false;
}

/* Marks the names in `binders`, and their uses in `scope`. */
static void bind(il_fragment *fragment, il_span binders, il_span scope) {
    const il_tree *tree = fragment->tree;
    il_map names = il_map_new(tree->arena);
    for (uint32_t at = binders.start; at < binders.end; at++) {
        if (!is_name(&tree->tokens[at])) continue;
        il_map_put(&names, il_tree_name(tree, at), fragment);
        fragment->lambda_variable[at] = true;
    }
    for (uint32_t at = scope.start; at < scope.end; at++)
        if (tree->tokens[at].role == IL_ROLE_COLUMN && il_map_get(&names, il_tree_name(tree, at)))
            fragment->lambda_variable[at] = true;
}

/* The first token of this spelling outside brackets, or the span's end. */
static uint32_t find(const il_tree *tree, il_span span, const char *spelling) {
    uint32_t at = span.start;
    while (at < span.end && !is(tree, at, spelling)) at = il_tree_skip(tree, at);
    return at;
}

/* [x + 1 FOR x IN list IF x > 0] */
static void bind_comprehension(il_fragment *fragment, il_span inside) {
    const il_tree *tree = fragment->tree;
    const uint32_t word_for = find(tree, inside, "for");
    const uint32_t word_in = find(tree, (il_span){word_for, inside.end}, "in");
    if (word_in == inside.end) return;
    const il_span binders = {word_for + 1, word_in};
    bind(fragment, binders, (il_span){inside.start, word_for});
    bind(fragment, binders,
         (il_span){find(tree, (il_span){word_in, inside.end}, "if"), inside.end});
}

/* f(list, x -> x + 1) and f(list, LAMBDA x: x + 1) */
static void bind_lambdas(il_fragment *fragment, uint32_t open) {
    const il_tree *tree = fragment->tree;
    const uint32_t close = tree->tokens[open].link;
    const bool has_arrows = takes_lambdas(tree, open - 1);
    const bool is_method = open > 1 && tree->tokens[open - 2].kind == IL_TOKEN_DOT;
    for (uint32_t start = open + 1, end = 0; start < close; start = end + 1) {
        const bool is_keyword = tree->tokens[start].keyword == IL_KW_LAMBDA &&
                                tree->tokens[start].role == IL_ROLE_KEYWORD;
        const uint32_t mark =
            is_keyword ? find(tree, (il_span){start, close}, ":") : il_tree_skip(tree, start);
        end = find(tree, (il_span){is_keyword ? mark : start, close}, ",");
        const bool is_arrow = has_arrows && (is_method || start > open + 1) && mark < end &&
                              is(tree, mark, "->") &&
                              (mark + 2 < end || tree->tokens[mark + 1].kind != IL_TOKEN_STRING);
        if (is_keyword || is_arrow)
            bind(fragment, (il_span){start + is_keyword, mark}, (il_span){mark, end});
    }
}

static void mark_tokens(il_fragment *fragment) {
    const il_tree *tree = fragment->tree;
    uint32_t subquery_end = 0;
    for (uint32_t at = 0; at < tree->count; at++) {
        fragment->sees_outer_columns[at] = at < subquery_end;
        if (tree->tokens[at].kind != IL_TOKEN_OPEN) continue;
        if (at >= subquery_end && il_tree_subquery(tree, at)) subquery_end = tree->tokens[at].link;
        if (is(tree, at, "["))
            bind_comprehension(fragment, (il_span){at + 1, tree->tokens[at].link});
        else if (at)
            bind_lambdas(fragment, at);
    }
}

il_status il_fragment_parse(il_arena *arena, const il_sql *text, bool is_expression,
                            const il_fragment **fragment, il_error *err) {
    il_tree *tree = NULL;
    if (is_expression) text = il_sql_format(arena, text->dialect, "SELECT %Q", text);
    IL_TRY(il_tree_parse(arena, text, &tree, err));
    il_fragment *made = IL_NEW(arena, il_fragment);
    *made = (il_fragment){tree,
                          is_expression,
                          IL_NEW_ARRAY(arena, bool, tree->count),
                          IL_NEW_ARRAY(arena, bool, tree->count),
                          IL_NEW_ARRAY(arena, const il_from *, tree->count),
                          il_map_new(arena)};
    mark_tokens(made);
    for (size_t i = 0; i < tree->selects.count; i++) {
        const il_froms items = tree->selects.items[i]->from;
        for (size_t j = 0; j < items.count; j++) {
            const il_from *from = items.items[j];
            if (from->kind != IL_FROM_TABLE && from->kind != IL_FROM_FUNCTION) continue;
            made->from[from->span.start] = from;
            /* Like a subquery, a later item sees columns from outside. */
            made->sees_outer_columns[from->span.start] |= j > 0;
        }
    }
    for (size_t i = 0; i < tree->ctes.count; i++)
        il_map_put(&made->cte_names, il_tree_name(tree, tree->ctes.items[i]->name), made);
    *fragment = made;
    return IL_OK;
}
