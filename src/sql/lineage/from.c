/* Binds a SELECT's FROM items, and works out the columns that USING and NATURAL merge. */
#include <string.h>

#include "sql/function.h"
#include "sql/lineage/tracer.h"

const il_rowset *il_rename_columns(il_tracer *tracer, const il_rowset *rowset,
                                   il_name_tokens names) {
    if (!names.count || !il_spend(&tracer->effort, rowset->columns.count)) return rowset;
    il_rowset *renamed = il_rowset_new(tracer->effort.arena, rowset->rows);
    if (!rowset->loose) {
        if (names.count > rowset->columns.count)
            il_give_up(&tracer->effort, "more aliases than columns");
        for (size_t i = 0; i < rowset->columns.count; i++) {
            il_attribute column = *rowset->columns.items[i];
            if (i < names.count)
                column = il_name_column(tracer, il_tree_stored(tracer->tree, names.items[i]),
                                        names.items[i], column.flow);
            il_rowset_add(renamed, column);
        }
        return renamed;
    }
    if (tracer->tracking)
        tracer->tracking->in_doubt |= il_map_get(&rowset->by_name, tracer->tracking->name) != NULL;
    for (size_t i = 0; i <= names.count && !tracer->effort.opaque; i++) {
        il_blend blend = il_blend_new(&tracer->effort);
        il_blend_number(&blend, i);
        il_blend_columns(&blend, rowset);
        il_attribute column = {IL_UNLISTED, IL_EVERY_COLUMN, il_blend_finish(&blend)};
        if (i < names.count)
            column = il_name_column(tracer, il_tree_stored(tracer->tree, names.items[i]),
                                    names.items[i], column.flow);
        il_rowset_add(renamed, column);
    }
    return renamed;
}

/* A file or a table function. Its columns come from its arguments, and from what it reads. */
static const il_rowset *trace_outside(il_scope *scope, const il_from *from) {
    il_tracer *tracer = scope->tracer;
    const il_tree *tree = tracer->tree;
    scope->in_arguments = true;
    const il_flow *arguments = il_read_expression(scope, from->span, 0).flow;
    scope->in_arguments = false;
    il_blend blend = il_blend_new(&tracer->effort);
    il_blend_add(&blend, arguments);
    const uint32_t name =
        from->kind == IL_FROM_FILE ? from->span.start : il_from_function(tree, from);
    const unsigned traits = from->kind == IL_FROM_FILE ? 0 : il_function_traits(tree, name);
    const bool has_path =
        (traits & IL_READS_FILES) && tree->tokens[name + 2].kind == IL_TOKEN_STRING;
    const char *label =
        il_format(tracer->effort.arena, from->kind == IL_FROM_FILE || has_path ? "'%s'" : "%s()",
                  il_tree_name(tree, has_path ? name + 2 : name));
    if (!(traits & IL_MAKES_ROWS)) il_blend_origin(&blend, (il_origin){label});
    il_rowset *rowset = il_rowset_new(tracer->effort.arena, arguments);
    il_rowset_add(rowset, (il_attribute){IL_UNLISTED, IL_EVERY_COLUMN, il_blend_finish(&blend)});
    return rowset;
}

static const char *file_stem(const il_tree *tree, uint32_t path) {
    const char *key = il_tree_key(tree, path), *slash = strrchr(key, '/');
    if (slash) key = slash + 1;
    return il_strndup(tree->arena, key, strcspn(key, "."));
}

static il_binding bind(il_scope *scope, const il_from *from) {
    il_tracer *tracer = scope->tracer;
    const il_tree *tree = tracer->tree;
    il_binding binding = {.aliased = from->alias != 0, .filters = from->joining.filters};
    if (from->kind == IL_FROM_QUERY) {
        binding.rowset = il_trace_statement(tracer, scope, from->query);
    } else if (from->kind == IL_FROM_TABLE || from->kind == IL_FROM_CTE) {
        binding.rowset =
            from->cte ? tracer->ctes[from->cte->index] : tracer->inputs[from->reference];
        binding.name = il_tree_key(tree, from->span.end - 1);
        if (il_path_length(from->span) > 1) binding.schema = il_tree_key(tree, from->span.end - 3);
    } else {
        binding.rowset = trace_outside(scope, from);
        binding.name = from->kind == IL_FROM_FILE ? file_stem(tree, from->span.start)
                                                  : il_tree_key(tree, il_from_function(tree, from));
    }
    if (from->alias) binding.name = il_tree_key(tree, from->alias);
    binding.rowset = il_rename_columns(tracer, binding.rowset, from->columns);
    return binding;
}

il_starred_list il_binding_columns(il_scope *scope, size_t index) {
    il_effort *effort = &scope->tracer->effort;
    const il_binding *binding = &scope->bindings.items[index];
    il_starred_list list = {0};
    for (size_t i = 0; i < binding->rowset->columns.count && !effort->opaque; i++) {
        il_starred starred = {*binding->rowset->columns.items[i], binding->name};
        if (il_spend(effort, 1) && effort->digests) {
            il_blend blend = il_blend_new(effort);
            il_blend_place(&blend, scope, index);
            il_blend_pass(&blend, starred.column.flow);
            starred.column.flow = il_blend_finish(&blend);
        }
        IL_PUSH(scope->tracer->tree->arena, list, starred);
    }
    return list;
}

/* The items since the last comma, which a join's left side consists of. */
typedef struct join_group {
    size_t first_binding, first_column;
} join_group;

static il_strings shared_names(il_scope *scope, join_group group, const il_rowset *right) {
    il_effort *effort = &scope->tracer->effort;
    il_strings names = {0};
    bool known = !right->nameless.count && !right->loose;
    for (size_t i = group.first_column; i < scope->starred.count && il_spend(effort, 1); i++) {
        const il_attribute *column = &scope->starred.items[i].column;
        known &= column->kind == IL_NAMED && !column->spreads;
        if (il_map_get(&right->by_name, column->name)) IL_PUSH(effort->arena, names, column->name);
    }
    if (!known) il_give_up(effort, "a NATURAL join of columns that are not known");
    return names;
}

static const il_flow *merge_column(il_scope *scope, join_group group, const char *name) {
    il_effort *effort = &scope->tracer->effort;
    const size_t right = scope->bindings.count - 1;
    il_blend blend = il_blend_new(effort);
    il_blend_text(&blend, name);
    for (size_t i = group.first_binding; i <= right && il_spend(effort, 1); i++) {
        if (i < right && scope->bindings.items[i].filters) continue;
        const bool sure = i == right || right == group.first_binding + 1;
        il_blend_place(&blend, scope, i);
        il_blend_column(&blend, scope->bindings.items[i].rowset, name,
                        sure ? IL_CERTAIN : IL_POSSIBLE);
    }
    const il_flow *flow = il_blend_finish(&blend);
    il_blend_add(&scope->rows, flow);
    il_blend_add(&scope->tracer->mentions, flow);
    return flow;
}

/* DuckDB leaves a merged column in its place on the left; the others put it first. */
static void place_merged(il_scope *scope, size_t first, size_t rank, il_attribute merged) {
    il_starred_list *list = &scope->starred;
    size_t at = first;
    while (at < list->count && (list->items[at].column.kind != IL_NAMED ||
                                !il_equal_nocase(list->items[at].column.name, merged.name)))
        at++;
    il_spend(&scope->tracer->effort, at - first);
    if (at == list->count) IL_PUSH(scope->tracer->tree->arena, *list, {merged});
    list->items[at].column.flow = merged.flow;
    if (scope->tracer->tree->text->dialect->naming.using_stays_in_place) return;
    for (; at > first + rank; at--) {
        const il_starred moved = list->items[at];
        list->items[at] = list->items[at - 1];
        list->items[at - 1] = moved;
    }
}

static void join(il_scope *scope, join_group group, const il_joining *joining, bool lists) {
    il_tracer *tracer = scope->tracer;
    const size_t right = scope->bindings.count - 1;
    il_strings names = {0};
    if (joining->natural) names = shared_names(scope, group, scope->bindings.items[right].rowset);
    for (size_t i = 0; i < joining->using.count; i++)
        IL_PUSH(tracer->tree->arena, names, il_tree_stored(tracer->tree, joining->using.items[i]));
    for (size_t i = 0; i < names.count && !tracer->effort.opaque; i++) {
        const il_attribute merged = {IL_NAMED, names.items[i],
                                     merge_column(scope, group, names.items[i])};
        if (tracer->noting && !joining->natural) {
            const uint32_t token = joining->using.items[i];
            il_note_meaning(scope, (il_span){token, token + 1},
                            (il_meaning){token, .flow = merged.flow});
        }
        if (joining->filters) continue;
        il_map_put(&scope->merged, merged.name, scope);
        if (lists) place_merged(scope, group.first_column, i, merged);
    }
    if (!lists || joining->filters) return;
    const il_starred_list added = il_binding_columns(scope, right);
    for (size_t i = 0; i < added.count && il_spend(&tracer->effort, names.count); i++)
        if (added.items[i].column.kind != IL_NAMED ||
            !il_strings_have(names, added.items[i].column.name))
            IL_PUSH(tracer->tree->arena, scope->starred, added.items[i]);
}

static bool needs_column_list(const il_select *select) {
    bool needs = select->implicit_star;
    for (size_t i = 0; i < select->items.count; i++) needs |= select->items.items[i].star != NULL;
    for (size_t i = 0; i < select->from.count; i++) needs |= select->from.items[i]->joining.natural;
    return needs;
}

void il_trace_from(il_scope *scope) {
    const il_select *select = scope->select;
    const bool lists = needs_column_list(select);
    join_group group = {0};
    for (size_t i = 0; i < select->from.count && !scope->tracer->effort.opaque; i++) {
        const il_from *from = select->from.items[i];
        const il_binding binding = bind(scope, from);
        IL_PUSH(scope->tracer->tree->arena, scope->bindings, binding);
        il_blend_add(&scope->rows, binding.rowset->rows);
        if (!from->joining.joined) group = (join_group){i, scope->starred.count};
        join(scope, group, &from->joining, lists);
    }
}
