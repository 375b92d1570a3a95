#include "sql/names.h"

#include <assert.h>

#include "base/suggest.h"
#include "sql/lineage/tracer.h"

enum { MOST_EXAMINED = 100 }; /* unknown names, each of which costs a pass over its scope */

typedef struct il_noting {
    il_names names;
    size_t cursor, unknown;
    bool *noted; /* by token; a named window is read at each use */
} il_noting;

static size_t offset_of(const il_tree *tree, uint32_t token) {
    return token ? tree->tokens[token].start : 0;
}

/* `path` ends at the name. */
static il_name_list visible_columns(const il_scope *scope, il_span path) {
    const il_tracer *tracer = scope->tracer;
    const uint32_t qualifiers = il_path_length(path) - 1;
    il_name_list visible = {0};
    for (; scope && !(qualifiers && visible.count); scope = scope->outer) {
        for (size_t i = 0; i < scope->bindings.count; i++) {
            const il_binding *binding = &scope->bindings.items[i];
            if (qualifiers && !il_names_binding(tracer, path, qualifiers, binding)) continue;
            for (size_t j = 0; j < binding->rowset->columns.count; j++) {
                const il_attribute *column = binding->rowset->columns.items[j];
                if (column->kind == IL_NAMED)
                    IL_PUSH(tracer->tree->arena, visible, {column->name, .flow = column->flow});
            }
        }
    }
    return visible;
}

static void note_choices(const il_scope *scope, il_span path, il_names *names) {
    il_arena *arena = scope->tracer->tree->arena;
    names->has_choices = true;
    names->choices = visible_columns(scope, path);
    if (il_path_length(path) > 1) return;
    const il_strings aliases = il_map_keys(arena, &scope->aliases);
    for (size_t i = 0; i < aliases.count; i++) IL_PUSH(arena, names->choices, {aliases.items[i]});
    for (; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->bindings.count; i++)
            if (scope->bindings.items[i].name)
                IL_PUSH(arena, names->tables, scope->bindings.items[i].name);
}

/* Postgres names such an item after its function, as in ORDER BY count. */
static bool names_bare_call(const il_scope *scope, const char *name) {
    const il_tree *tree = scope->tracer->tree;
    for (size_t i = 0; scope->select && i < scope->select->items.count; i++) {
        const il_item *item = &scope->select->items.items[i];
        if (!item->alias && tree->tokens[item->span.start].role == IL_ROLE_FUNCTION &&
            il_equal(il_tree_key(tree, item->span.start), name))
            return true;
    }
    return false;
}

/* Whether the engine may have a reading of a path that is no known column. It then decides. */
static bool may_mean_more(const il_scope *scope, il_span path) {
    static const char *const supplied[] = {"alias", "user", "system_user", "tableoid", "xmin",
                                           "xmax",  "cmin", "cmax",        NULL};
    const il_tree *tree = scope->tracer->tree;
    /* A function's schema; and a table function takes bare words for options, types and texts. */
    if (tree->tokens[path.end].kind == IL_TOKEN_DOT || scope->in_arguments ||
        il_is_one_of(il_tree_key(tree, path.start), supplied) ||
        il_is_one_of(il_tree_key(tree, path.end - 1), supplied) ||
        names_bare_call(scope, il_tree_key(tree, path.start)))
        return true;
    /* unnest() of a struct gives its fields, whatever its alias. */
    for (; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->bindings.count; i++) {
            const il_rowset *rowset = scope->bindings.items[i].rowset;
            for (size_t j = 0; rowset->loose && j < rowset->columns.count; j++)
                if (rowset->columns.items[j]->spreads) return true;
        }
    return false;
}

void il_note_meaning(const il_scope *scope, il_span path, il_meaning meaning) {
    il_noting *noting = scope->tracer->noting;
    const il_tree *tree = scope->tracer->tree;
    if (noting->noted[path.start]) return;
    noting->noted[path.start] = true;
    if (offset_of(tree, path.end - 1) == noting->cursor) note_choices(scope, path, &noting->names);
    /* Before an arrow, the name of a column is more likely that of some JSON. */
    if (meaning.may_be_parameter && !il_token_is(tree->text, il_tree_token(tree, path.end), "->"))
        return;
    meaning.is_unknown =
        meaning.is_unknown && (noting->unknown >= MOST_EXAMINED || !may_mean_more(scope, path));
    il_suggestion nearest = {.typed = il_tree_name(tree, meaning.token)};
    if (meaning.is_unknown && noting->unknown++ < MOST_EXAMINED) {
        const il_name_list visible =
            visible_columns(scope, (il_span){path.start, meaning.token + 1});
        for (size_t i = 0; i < visible.count; i++) il_suggest(&nearest, visible.items[i].text);
    }
    IL_PUSH(tree->arena, noting->names.mentions,
            {nearest.typed, offset_of(tree, meaning.token), meaning.flow,
             offset_of(tree, meaning.named_at), meaning.is_unknown, nearest.best});
}

il_names il_names_find(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                       size_t cursor) {
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(arena, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    il_tracer tracer = il_tracer_new(tree, query, inputs, false);
    if (tracer.effort.opaque) return (il_names){0};
    il_noting noting = {.cursor = cursor, .noted = IL_NEW_ARRAY(arena, bool, tree->count)};
    tracer.noting = &noting;
    tracer.mentions = il_blend_new(&tracer.effort);
    const il_rowset *output = noting.names.output = il_trace_statement(&tracer, NULL, tree->root);
    if (tracer.effort.opaque) return (il_names){0};
    for (size_t i = 0; i < output->columns.count; i++) {
        const il_attribute *column = output->columns.items[i];
        if (column->kind == IL_NAMED)
            IL_PUSH(arena, noting.names.outputs,
                    {column->name, offset_of(tree, column->named_at), column->flow});
    }
    return noting.names;
}
