/* Keeps a query's order when it is put into brackets, on an engine that would forget it there. */
#include <stdlib.h>

#include "sql/facts.h"

/* The statement whose ORDER BY orders the whole; NULL if there is none, or nothing is to do. */
static const il_statement *find_ordered(il_arena *arena, const il_sql *query, il_tree **tree) {
    il_error ignored = {0}; /* the engine will say what is wrong */
    const bool is_read = query->dialect->phrases.forgets_order &&
                         il_tree_parse(arena, query, tree, &ignored) == IL_OK;
    il_error_clear(&ignored);
    if (!is_read) return NULL;
    const il_statement *statement = (*tree)->root;
    while (!statement->order.count && statement->terms.count == 1 &&
           statement->terms.items[0].nested)
        statement = statement->terms.items[0].nested;
    return statement->order.count ? statement : NULL;
}

static const char *spelt(const il_tree *tree, il_span span) {
    il_buf text = il_buf_new(tree->arena);
    il_spell_tokens(&text, tree, span);
    return text.text;
}

/* From 1; 0 if the key is none of the columns. */
static size_t column_of(const il_tree *tree, const il_statement *statement, il_span key,
                        il_strings names) {
    const il_lexeme *first = &tree->tokens[key.start];
    const bool is_alone = key.end == key.start + 1;
    if (is_alone && first->kind == IL_TOKEN_NUMBER)
        return strtoul(tree->text->buf.text + first->start, NULL, 10);
    for (size_t i = 0; is_alone && first->role == IL_ROLE_COLUMN && i < names.count; i++)
        if (il_equal(names.items[i], il_tree_stored(tree, key.start))) return i + 1;
    const il_select *only = statement->terms.count == 1 ? statement->terms.items[0].select : NULL;
    for (size_t i = 0; only && i < only->items.count && !only->items.items[i].star; i++)
        if (il_equal(spelt(tree, only->items.items[i].span), spelt(tree, key))) return i + 1;
    return 0;
}

void il_order_carry(il_sql *outer, const il_sql *inner, il_strings names, const char *prefix) {
    il_arena *arena = outer->buf.arena;
    il_tree *tree = NULL;
    const il_statement *statement = find_ordered(arena, inner, &tree);
    if (!statement) return;
    il_strings keys = {0};
    for (size_t i = 0; i < statement->order.count; i++) {
        const il_span key = statement->order.items[i];
        const bool is_all = tree->tokens[key.start].keyword == IL_KW_ALL;
        const char *direction = "";
        for (uint32_t at = is_all ? key.start + 1 : key.end;
             il_keyword_has(tree->tokens[at].keyword, IL_MODIFIER); at++)
            direction = il_format(arena, "%s %s", direction, il_tree_name(tree, at));
        const size_t first = is_all ? 1 : column_of(tree, statement, key, names);
        if (!first || first > names.count) return;
        for (size_t column = first; column <= (is_all ? names.count : first); column++)
            IL_PUSH(arena, keys, il_format(arena, "%s%zu%s", prefix, column, direction));
    }
    il_sql_append(outer, " ORDER BY %s", il_join(arena, keys, ", "));
}

static bool has_top(const il_tree *tree) {
    for (uint32_t at = 0; at < tree->count; at = il_tree_skip(tree, at))
        if (il_token_is(tree->text, il_tree_token(tree, at), "top") &&
            tree->tokens[at + 1].kind == IL_TOKEN_NUMBER)
            return true;
    return false;
}

const il_sql *il_order_limit(il_arena *arena, const il_sql *query, int64_t limit) {
    il_tree *tree = NULL;
    const il_statement *statement = limit ? find_ordered(arena, query, &tree) : NULL;
    if (!statement || statement != tree->root || statement->limits.count || has_top(tree))
        return query;
    return il_sql_format(arena, query->dialect, "%Q\nLIMIT %D", query, limit);
}
