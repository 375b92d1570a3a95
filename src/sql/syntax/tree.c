#include "sql/syntax/tree.h"

il_token il_tree_token(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    return (il_token){token->kind, token->start, token->end};
}

char *il_tree_name(const il_tree *tree, uint32_t index) {
    il_token token = il_tree_token(tree, index);
    char *name = il_token_value(tree->arena, tree->text, token);
    token.kind = IL_TOKEN_WORD;
    return name ? name : il_token_value(tree->arena, tree->text, token);
}

const char *il_key_of_stored(il_arena *arena, const il_dialect *dialect, const char *name) {
    if (!dialect->naming.upper_case) return name;
    const char *upper = il_folded(arena, dialect, name), *lower = il_lower(arena, name);
    if (il_equal(name, upper)) return lower;
    return il_equal(name, lower) ? upper : name;
}

const char *il_tree_key(const il_tree *tree, uint32_t index) {
    char *key = il_tree_name(tree, index);
    if (tree->text->dialect->naming.folds && tree->tokens[index].kind != IL_TOKEN_WORD)
        return il_key_of_stored(tree->arena, tree->text->dialect, key);
    for (char *at = key; *at; at++) *at = il_ascii_lower(*at);
    return key;
}

const char *il_tree_stored(const il_tree *tree, uint32_t index) {
    const char *name = il_tree_name(tree, index);
    return tree->tokens[index].kind == IL_TOKEN_WORD
               ? il_folded(tree->arena, tree->text->dialect, name)
               : name;
}

uint32_t il_tree_path_end(const il_tree *tree, uint32_t index) {
    const il_lexeme *tokens = tree->tokens;
    while (tokens[index + 1].kind == IL_TOKEN_DOT && tokens[index + 2].role == IL_ROLE_FIELD)
        index += 2;
    return index + 1;
}

bool il_tree_is_path(const il_tree *tree, il_span span) {
    return span.start < span.end && tree->tokens[span.start].role == IL_ROLE_COLUMN &&
           il_tree_path_end(tree, span.start) == span.end;
}

const il_statement *il_tree_subquery(const il_tree *tree, uint32_t index) {
    if (tree->tokens[index].kind != IL_TOKEN_OPEN) return NULL;
    const uint32_t link = tree->tokens[tree->tokens[index].link].link;
    return link ? tree->subqueries.items[link - 1] : NULL;
}

uint32_t il_from_function(const il_tree *tree, const il_from *from) {
    uint32_t name = from->span.start;
    while (tree->tokens[name].role != IL_ROLE_FUNCTION) name++;
    return name;
}
