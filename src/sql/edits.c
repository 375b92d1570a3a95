/* Works out, once, every change to the text that replacing a table can call for. */
#include <stdlib.h>
#include <string.h>

#include "sql/facts.h"

typedef struct planner {
    const il_tree *tree;
    IL_VEC(il_edit) edits;
} planner;

static const char *quote(const il_tree *tree, const char *before, const char *name) {
    return il_sql_format(tree->arena, tree->text->dialect, "%s%I", before, name)->buf.text;
}

static const char *alias_of(const il_tree *tree, const il_from *from, bool clashes) {
    const char *name = il_tree_stored(tree, from->span.end - 1);
    return clashes ? il_format(tree->arena, "interlace__%zu_%s", from->reference + 1, name) : name;
}

static void add_span(planner *state, il_edit edit, il_span span) {
    edit.start = state->tree->tokens[span.start].start;
    edit.end = state->tree->tokens[span.end - 1].end;
    IL_PUSH(state->tree->arena, state->edits, edit);
}

static void add_after(planner *state, il_edit edit, uint32_t index) {
    edit.start = edit.end = state->tree->tokens[index].end;
    IL_PUSH(state->tree->arena, state->edits, edit);
}

/* Marks in `edited` the first token of each change that can show in a column's name. */
static void plan_tables(planner *state, bool *edited) {
    const il_tree *tree = state->tree;
    const il_qualifiers qualifiers = il_find_qualifiers(tree);
    for (size_t i = 0; i < tree->tables.count; i++) {
        const il_from *from = tree->tables.items[i];
        add_span(state, (il_edit){IL_EDIT_TABLE, .reference = (uint32_t)i}, from->span);
        edited[from->span.start] = true;
        if (from->alias || !from->alias_place) continue;
        const char *text = quote(tree, " AS ", alias_of(tree, from, qualifiers.clashes[i]));
        add_after(state, (il_edit){IL_EDIT_ALIAS, .reference = (uint32_t)i, .text = text},
                  from->alias_place - 1);
    }
    for (size_t i = 0; i < qualifiers.found.count; i++) {
        const il_qualifier *found = &qualifiers.found.items[i];
        const il_from *from = tree->tables.items[found->reference];
        const bool clashes = qualifiers.clashes[found->reference];
        if (found->span.end == found->span.start + 1 && !clashes) continue;
        const char *text = quote(tree, "", alias_of(tree, from, clashes));
        add_span(state,
                 (il_edit){IL_EDIT_QUALIFIER, .reference = (uint32_t)found->reference, .text = text,
                           .catalog = found->catalog},
                 found->span);
        edited[found->span.start] = true;
    }
}

static bool wants_space(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index], *before = token - 1;
    if (token->kind == IL_TOKEN_OPEN)
        return before->kind == IL_TOKEN_OPERATOR || before->kind == IL_TOKEN_COMMA ||
               before->role == IL_ROLE_KEYWORD;
    return token->kind != IL_TOKEN_CLOSE && token->kind != IL_TOKEN_COMMA &&
           token->kind != IL_TOKEN_DOT && before->kind != IL_TOKEN_DOT &&
           before->kind != IL_TOKEN_OPEN;
}

/* The name that DuckDB gives a simple expression, and one like it for the others. It depends on
 * nothing that the fingerprint leaves out. */
static const char *column_name(const il_tree *tree, il_span span) {
    il_buf name = il_buf_new(tree->arena), word = il_buf_new(tree->arena);
    bool has_operator = false;
    for (uint32_t at = span.start; at < span.end; at = il_tree_skip(tree, at))
        has_operator |= tree->tokens[at].kind == IL_TOKEN_OPERATOR;
    if (has_operator) il_buf_putc(&name, '(');
    for (uint32_t at = span.start; at < span.end; at++) {
        const il_lexeme *token = &tree->tokens[at];
        if (at > span.start && wants_space(tree, at)) il_buf_putc(&name, ' ');
        word.length = 0;
        il_spell_tokens(&word, tree, (il_span){at, at + 1});
        const bool upper = token->role == IL_ROLE_KEYWORD ||
                           (token->role == IL_ROLE_FUNCTION && il_equal(word.text + 1, "exists"));
        for (char *letter = word.text; upper && *letter; letter++)
            if (*letter >= 'a' && *letter <= 'z') *letter -= 'a' - 'A';
        il_buf_puts(&name, word.text + 1);
        if (token->keyword == IL_KW_COUNT && token[1].link == at + 3 &&
            il_token_is(tree->text, il_tree_token(tree, at + 2), "*")) {
            il_buf_puts(&name, "_star()");
            at += 3;
        }
    }
    if (has_operator) il_buf_putc(&name, ')');
    return name.text;
}

/* One alias cannot name the many columns that a star in an expression makes. */
static bool expands(const il_tree *tree, il_span span) {
    for (uint32_t at = span.start; at < span.end; at++) {
        const il_lexeme *token = &tree->tokens[at];
        if (token->role == IL_ROLE_STAR ||
            (token->role == IL_ROLE_FUNCTION && token->keyword == IL_KW_COLUMNS))
            return true;
        if (il_tree_subquery(tree, at)) at = token->link;
    }
    return false;
}

/* Only DuckDB names a column after the tables in its expression. */
static void plan_names(planner *state, const bool *edited) {
    const il_tree *tree = state->tree;
    for (size_t i = 0; i < tree->unnamed.count; i++) {
        const il_span span = tree->unnamed.items[i];
        if (!memchr(edited + span.start, true, span.end - span.start) ||
            il_tree_is_path(tree, span) || expands(tree, span))
            continue;
        add_after(state,
                  (il_edit){IL_EDIT_NAME, .since = tree->tokens[span.start].start,
                            .text = quote(tree, " AS ", column_name(tree, span))},
                  span.end - 1);
    }
}

static void plan_pivots(planner *state, il_arena *arena, il_query_edits *edits) {
    const il_tree *tree = state->tree;
    for (size_t i = 0; i < tree->pivot_scopes.count; i++) {
        const il_statement *scope = tree->pivot_scopes.items[i];
        add_after(state, (il_edit){IL_EDIT_PIVOT, .text = ""}, scope->ctes.items[0]->name - 1);
    }
    for (size_t i = 0; tree->pivot_scopes.count && i < tree->ctes.count; i++)
        IL_PUSH(arena, edits->cte_names,
                il_strdup(arena, il_tree_name(tree, tree->ctes.items[i]->name)));
}

static void find_opening(const il_tree *tree, il_query_edits *edits) {
    uint32_t first = 0;
    while (tree->tokens[first].kind == IL_TOKEN_OPEN) first++;
    if (tree->root->ctes.count) {
        const uint32_t name = tree->root->ctes.items[0]->name;
        edits->opening = name > 1 ? IL_OPENS_RECURSIVE : IL_OPENS_WITH;
        edits->first_cte = tree->tokens[name - 1].end;
        /* There, a CTE's body would see the user's CTEs that come after it. */
        if (name > 1 && tree->text->dialect->naming.ctes_see_ahead)
            edits->opening = IL_OPENS_CLOSED;
    } else if (il_is_summary(&tree->tokens[first])) {
        edits->opening = IL_OPENS_SUMMARY;
    } else if (tree->tokens[first].keyword == IL_KW_WITH) {
        edits->opening = IL_OPENS_CLOSED;
    }
}

static int compare_edits(const void *left_edit, const void *right_edit) {
    const il_edit *left = left_edit, *right = right_edit;
    if (left->start != right->start) return left->start < right->start ? -1 : 1;
    if (left->end != right->end) return left->end < right->end ? -1 : 1;
    return (int)left->kind - (int)right->kind;
}

il_query_edits *il_find_edits(il_arena *arena, const il_tree *tree) {
    planner state = {.tree = tree};
    il_query_edits *edits = IL_NEW(arena, il_query_edits);
    find_opening(tree, edits);
    if (!tree->tables.count) return edits;
    bool *edited = IL_NEW_ARRAY(tree->arena, bool, tree->count);
    plan_tables(&state, edited);
    if (tree->text->dialect->naming.names_by_text) plan_names(&state, edited);
    plan_pivots(&state, arena, edits);
    edits->list.count = state.edits.count;
    edits->list.items = IL_NEW_ARRAY(arena, il_edit, state.edits.count);
    for (size_t i = 0; i < state.edits.count; i++) {
        edits->list.items[i] = state.edits.items[i];
        edits->list.items[i].text = il_strdup(arena, state.edits.items[i].text);
        edits->list.items[i].catalog = il_strdup(arena, state.edits.items[i].catalog);
    }
    qsort(edits->list.items, edits->list.count, sizeof(il_edit), compare_edits);
    return edits;
}
