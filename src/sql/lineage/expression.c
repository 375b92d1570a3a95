/* An expression's flow: its text, and the flows of the columns, windows and subqueries in it. */
#include "sql/facts.h"
#include "sql/function.h"
#include "sql/lineage/tracer.h"

enum { DEEPEST_WINDOW = 8, MOST_PARAMETERS = 3 };

typedef struct reader {
    il_scope *scope;
    const il_tree *tree;
    const char *own_name;
    il_blend blend;
    il_reading reading;
    il_map locals;
    unsigned aggregates, windows; /* how many it is inside */
    size_t orderings;             /* ORDER BYs met so far */
} reader;

static void read_span(reader *state, il_span span);

static bool is_text(const il_tree *tree, uint32_t index, const char *text) {
    return il_token_is(tree->text, il_tree_token(tree, index), text);
}

static void note_local(reader *state, uint32_t index) {
    il_map_put(&state->locals, il_tree_name(state->tree, index), state);
}

/* `x -> x + 1`, but not `doc -> 'key'` or `doc -> 0`. */
static bool precedes_lambda(const il_tree *tree, uint32_t after) {
    return is_text(tree, after, "->") && tree->tokens[after + 1].kind != IL_TOKEN_STRING &&
           tree->tokens[after + 1].kind != IL_TOKEN_NUMBER;
}

/* Whether it is in a short list of names that follows the keyword. */
static bool is_listed_after(const il_tree *tree, uint32_t at, il_keyword keyword) {
    for (int names = 1;
         names < MOST_PARAMETERS && at > 2 && tree->tokens[at - 1].kind == IL_TOKEN_COMMA; names++)
        at -= 2;
    return tree->tokens[at - 1].keyword == keyword;
}

/* The parameters in `(x, i) -> ...`, and the variables in `[... FOR x, i IN ...]`. */
static void note_bracketed_locals(reader *state, uint32_t open) {
    const il_tree *tree = state->tree;
    const bool parameters = precedes_lambda(tree, il_tree_skip(tree, open));
    if (!parameters && !is_text(tree, open, "[")) return;
    for (uint32_t at = open + 1; at < tree->tokens[open].link; at = il_tree_skip(tree, at))
        if (tree->tokens[at].role == IL_ROLE_COLUMN &&
            (parameters || is_listed_after(tree, at, IL_KW_FOR)))
            note_local(state, at);
}

static il_reading read_column(reader *state, il_span path) {
    const il_tree *tree = state->tree;
    const char *first = il_tree_name(tree, path.start);
    if (precedes_lambda(tree, path.start + 1)) note_local(state, path.start);
    const bool local = il_map_get(&state->locals, first) || il_is_volatile(tree, path.start);
    state->reading.bare |= !state->aggregates;
    state->reading.names_itself |=
        !local && il_path_length(path) == 1 && il_equal_nocase(first, state->own_name);
    il_reading column =
        il_resolve_mention(state->scope, (il_mention){path, local, state->aggregates > 0});
    column.varies = !local && !state->aggregates && column.flow->origins.count;
    state->reading.varies |= column.varies;
    return column;
}

static void read_subquery(reader *state, uint32_t open) {
    const il_rowset *result =
        il_trace_statement(state->scope->tracer, state->scope, il_tree_subquery(state->tree, open));
    il_blend_add(&state->blend, result->rows);
    if (!open || !is_text(state->tree, open - 1, "exists")) il_blend_columns(&state->blend, result);
    state->reading.bare |= !state->aggregates;
}

static void read_window(reader *state, uint32_t name) {
    il_tracer *tracer = state->scope->tracer;
    const il_span *window = il_map_get(&state->scope->windows, il_tree_name(state->tree, name));
    if (!window || state->windows == DEEPEST_WINDOW) {
        il_give_up(&tracer->effort, "a window that is not understood");
        return;
    }
    if (!il_spend(&tracer->effort, window->end - window->start)) return;
    state->windows++;
    il_blend_tokens(&state->blend, tracer, *window);
    read_span(state, *window);
    state->windows--;
}

/* Just past a call's arguments and its FILTER, WITHIN GROUP and OVER. */
static uint32_t call_end(const il_tree *tree, uint32_t name, bool *is_window) {
    uint32_t at = il_tree_skip(tree, name + 1);
    while (tree->tokens[at].role == IL_ROLE_KEYWORD) {
        switch (tree->tokens[at].keyword) {
        case IL_KW_OVER: *is_window = true; return il_tree_skip(tree, at + 1);
        case IL_KW_FILTER:
        case IL_KW_IGNORE:
        case IL_KW_RESPECT: at = il_tree_skip(tree, at + 1); break;
        case IL_KW_WITHIN: at = il_tree_skip(tree, at + 2); break;
        default: return at;
        }
    }
    return at;
}

static uint32_t read_call(reader *state, uint32_t name, uint32_t limit) {
    const il_tree *tree = state->tree;
    const unsigned traits = il_function_traits(tree, name);
    if (tree->tokens[name].keyword == IL_KW_COLUMNS || is_text(tree, name, "identifier"))
        il_give_up(&state->scope->tracer->effort, "columns chosen by a pattern or an expression");
    bool is_window = false;
    uint32_t end = call_end(tree, name, &is_window);
    if (end > limit) end = limit;
    const bool aggregates = (traits & IL_AGGREGATE) && !is_window;
    const bool makes_rows =
        (traits & IL_MAKES_ROWS) && tree->text->dialect->typing.functions_repeat_rows;
    const bool is_scalar = (traits & (IL_SCALAR | IL_VOLATILE)) && !makes_rows;
    state->reading.aggregates |= aggregates;
    state->reading.decides_rows |= !aggregates && !is_window && !is_scalar;
    state->reading.spreads |= (traits & IL_MAKES_ROWS) && !is_scalar;
    state->scope->aggregates |= aggregates;

    const size_t orderings = state->orderings;
    state->aggregates += aggregates;
    read_span(state, (il_span){name + 1, end});
    state->aggregates -= aggregates;
    state->blend.flow.unstable |= (traits & IL_NEEDS_ORDER) && orderings == state->orderings;
    return end;
}

/* Returns the next token to read. */
static uint32_t read_token(reader *state, uint32_t at, uint32_t limit) {
    const il_tree *tree = state->tree;
    const il_lexeme *token = &tree->tokens[at];
    state->blend.flow.unstable |= il_is_volatile(tree, at);
    if (il_tree_subquery(tree, at)) {
        read_subquery(state, at);
        return il_tree_skip(tree, at);
    }
    if (token->kind == IL_TOKEN_OPEN) note_bracketed_locals(state, at);
    switch (token->role) {
    case IL_ROLE_COLUMN:
        il_blend_add(&state->blend,
                     read_column(state, (il_span){at, il_tree_path_end(tree, at)}).flow);
        break;
    case IL_ROLE_FUNCTION: return read_call(state, at, limit);
    case IL_ROLE_WINDOW: read_window(state, at); break;
    case IL_ROLE_LABEL:
        if (is_listed_after(tree, at, IL_KW_LAMBDA)) note_local(state, at);
        break;
    case IL_ROLE_KEYWORD: state->orderings += token->keyword == IL_KW_ORDER; break;
    case IL_ROLE_STAR: il_give_up(&state->scope->tracer->effort, "a star in an expression"); break;
    case IL_ROLE_POSITION: il_give_up(&state->scope->tracer->effort, "a column's number"); break;
    default: break;
    }
    return at + 1;
}

static void read_span(reader *state, il_span span) {
    for (uint32_t at = span.start; at < span.end && !state->scope->tracer->effort.opaque;)
        at = read_token(state, at, span.end);
}

il_reading il_read_expression(il_scope *scope, il_span span, uint32_t alias) {
    il_tracer *tracer = scope->tracer;
    const il_tree *tree = tracer->tree;
    reader state = {scope, tree, alias ? il_tree_name(tree, alias) : NULL,
                    il_blend_new(&tracer->effort), .locals = il_map_new(tree->arena)};
    /* A lone column is the same column under any spelling, a star's included. */
    if (il_tree_is_path(tree, span) && !il_is_volatile(tree, span.start)) {
        il_reading column = read_column(&state, span);
        column.bare = true;
        column.names_itself = !alias || state.reading.names_itself;
        return column;
    }
    il_blend_tokens(&state.blend, tracer, span);
    state.blend.flow.computed = true;
    read_span(&state, span);
    state.reading.flow = il_blend_finish(&state.blend);
    return state.reading;
}
