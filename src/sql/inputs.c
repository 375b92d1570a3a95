/* What a query reads besides tables: files, and things that cannot be watched. */
#include <string.h>

#include "base/map.h"
#include "sql/facts.h"
#include "sql/function.h"

typedef struct finder {
    il_arena *arena;
    const il_tree *tree;
    il_query *query;
    il_map seen;
} finder;

static void add_file(finder *state, uint32_t index) {
    const il_tree *tree = state->tree;
    const char *path = il_token_value(tree->arena, tree->text, il_tree_token(tree, index));
    if (!path || strstr(path, "://")) {
        state->query->unobservable = true;
    } else if (!il_map_get(&state->seen, path)) {
        il_map_put(&state->seen, path, path);
        IL_PUSH(state->arena, state->query->files, il_strdup(state->arena, path));
    }
}

/* The first argument is a path or a list of paths, unless it is computed. */
static void add_arguments(finder *state, uint32_t open) {
    const il_lexeme *tokens = state->tree->tokens;
    const uint32_t end = il_tree_skip(state->tree, open + 1);
    const bool is_list = tokens[open + 1].kind == IL_TOKEN_OPEN;
    bool literal =
        end == tokens[open].link || (end < tokens[open].link && tokens[end].kind == IL_TOKEN_COMMA);
    for (uint32_t at = open + 1 + is_list; literal && at < end - is_list; at += 2)
        literal = (tokens[at].kind == IL_TOKEN_STRING || tokens[at].kind == IL_TOKEN_QUOTED) &&
                  (tokens[at + 1].kind == IL_TOKEN_COMMA || tokens[at + 1].kind == IL_TOKEN_CLOSE);
    state->query->unobservable |= !literal;
    for (uint32_t at = open + 1 + is_list; literal && at < end - is_list; at += 2)
        add_file(state, at);
}

/* The leading strings and names of a call's arguments, in a list or not. */
static void add_quoted(finder *state, uint32_t open, const char *prefix) {
    const il_tree *tree = state->tree;
    for (uint32_t at = open + 1;; at++) {
        const il_lexeme *token = &tree->tokens[at];
        const char *text = NULL;
        if (token->kind == IL_TOKEN_OPEN || token->kind == IL_TOKEN_COMMA) continue;
        if (token->kind == IL_TOKEN_STRING) {
            text = il_tree_name(tree, at);
        } else if (token->role == IL_ROLE_COLUMN) {
            at = il_tree_path_end(tree, at) - 1;
            text = il_strndup(tree->arena, tree->text->buf.text + token->start,
                              tree->tokens[at].end - token->start);
        } else {
            return;
        }
        IL_PUSH(state->arena, state->query->quoted,
                {il_format(state->arena, "%s%s", prefix, text), token->start});
    }
}

static void add_source(finder *state, const il_from *from) {
    if (from->kind == IL_FROM_FILE) {
        add_file(state, from->span.start);
        return;
    }
    uint32_t name = il_from_function(state->tree, from);
    if (state->tree->tokens[name].keyword == IL_KW_TABLE &&
        state->tree->tokens[name + 2].role == IL_ROLE_FUNCTION)
        name += 2; /* TABLE(flatten(...)) */
    const unsigned traits = il_function_traits(state->tree, name);
    if (traits & IL_READS_FILES)
        add_arguments(state, name + 1);
    else if (!(traits & IL_MAKES_ROWS))
        state->query->unobservable = true;
    const char *function = il_tree_key(state->tree, name);
    if (il_equal(function, "query")) add_quoted(state, name + 1, "");
    if (il_equal(function, "query_table")) add_quoted(state, name + 1, "FROM ");
}

il_strings il_find_files(il_arena *arena, const il_tree *tree, const il_from *from) {
    il_query found = {0};
    add_source(&(finder){arena, tree, &found, il_map_new_exact(tree->arena)}, from);
    return found.files;
}

static size_t count_arguments(const il_tree *tree, uint32_t open) {
    size_t count = open + 1 < tree->tokens[open].link;
    for (uint32_t at = open + 1; at < tree->tokens[open].link; at = il_tree_skip(tree, at))
        count += tree->tokens[at].kind == IL_TOKEN_COMMA;
    return count;
}

static bool is_volatile_call(const il_tree *tree, uint32_t index) {
    const il_token name = il_tree_token(tree, index);
    if (il_token_is(tree->text, name, "age")) return count_arguments(tree, index + 1) < 2;
    if (il_token_is(tree->text, name, "unix_timestamp")) return !count_arguments(tree, index + 1);
    return il_function_traits(tree, index) & IL_VOLATILE;
}

static bool is_relative_time(const il_tree *tree, uint32_t index) {
    static const char *const times[] = {"'now'", "'today'", "'tomorrow'", "'yesterday'"};
    if (!tree->text->dialect->typing.relative_times) return false;
    for (size_t i = 0; i < IL_COUNT(times); i++)
        if (il_token_is(tree->text, il_tree_token(tree, index), times[i])) return true;
    return false;
}

bool il_is_volatile(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    if (token->role == IL_ROLE_FUNCTION) return is_volatile_call(tree, index);
    if (token->role == IL_ROLE_COLUMN)
        return token->end - token->start >= IL_SHORTEST_WITHOUT_BRACKETS &&
               il_function_traits(tree, index) & IL_NO_BRACKETS;
    return token->kind == IL_TOKEN_STRING && is_relative_time(tree, index);
}

bool il_is_row_address(const il_tree *tree, uint32_t index) {
    const char *name = il_tree_key(tree, index);
    return il_equal(name, "rowid") || il_equal(name, "ctid");
}

void il_find_inputs(il_arena *arena, const il_tree *tree, il_query *query) {
    finder state = {arena, tree, query, il_map_new_exact(tree->arena)};
    query->reads_stage = tree->reads_stage;
    query->is_volatile = tree->unobservable;
    for (uint32_t at = 0; at < tree->count && !query->is_volatile; at++)
        query->is_volatile = il_is_volatile(tree, at);
    query->unobservable = query->is_volatile;
    for (size_t i = 0; i < tree->others.count; i++) add_source(&state, tree->others.items[i]);
}
