/* One SELECT: its columns, and all that decides its rows. */
#include <stdlib.h>

#include "sql/lineage/tracer.h"

static bool is_all(const il_tree *tree, il_span key) {
    return tree->tokens[key.start].keyword == IL_KW_ALL;
}

/* The text that shapes the rows: all but the items and the windows, which count where used. */
static void blend_clauses(il_scope *scope) {
    const il_select *select = scope->select;
    const il_span left_out[] = {select->list, select->window_clause};
    uint32_t at = select->span.start;
    for (size_t i = 0; i < IL_COUNT(left_out); i++) {
        if (left_out[i].start < at || left_out[i].start == left_out[i].end) continue;
        il_blend_tokens(&scope->rows, scope->tracer, (il_span){at, left_out[i].start});
        at = left_out[i].end;
    }
    il_blend_tokens(&scope->rows, scope->tracer, (il_span){at, select->span.end});
}

static il_attribute name_item(il_scope *scope, const il_item *item, const il_reading *reading) {
    const il_tree *tree = scope->tracer->tree;
    const char *name =
        item->alias ? il_tree_stored(scope->tracer->tree, item->alias) : reading->name;
    if (name) {
        il_attribute column = il_name_column(
            scope->tracer, name, item->alias ? item->alias : item->span.end - 1, reading->flow);
        column.spreads = reading->spreads;
        il_scope_add_alias(scope, &column, reading);
        return column;
    }
    if (reading->spreads) return (il_attribute){IL_UNLISTED, IL_EVERY_COLUMN, reading->flow};
    const uint32_t start = tree->tokens[item->span.start].start;
    name = il_strndup(scope->tracer->effort.arena, tree->text->buf.text + start,
                      tree->tokens[item->span.end - 1].end - start);
    return (il_attribute){IL_UNNAMED, name, reading->flow};
}

/* Returns whether the rows are surely grouped by something, whatever is aggregated. */
static bool trace_items(il_scope *scope, il_rowset *output) {
    const il_select *select = scope->select;
    bool by_all = false, has_key = false;
    for (size_t i = 0; i < select->keys.count; i++)
        by_all |= is_all(scope->tracer->tree, select->keys.items[i]);
    if (select->implicit_star) il_trace_star(scope, NULL, output);
    bool by_star = by_all && select->implicit_star;
    for (size_t i = 0; i < select->items.count && !scope->tracer->effort.opaque; i++) {
        const il_item *item = &select->items.items[i];
        if (item->star) {
            il_trace_star(scope, item, output);
            by_star |= by_all;
            continue;
        }
        const il_reading reading = il_read_expression(scope, item->span, item->alias);
        const bool is_key = by_all && (reading.bare || !reading.aggregates);
        if (is_key || reading.decides_rows) il_blend_add(&scope->rows, reading.flow);
        has_key |= reading.varies;
        il_rowset_add(output, name_item(scope, item, &reading));
    }
    if (by_star || select->distinct) il_blend_columns(&scope->rows, output);
    return select->grouped && (!by_all || has_key);
}

void il_blend_positions(il_blend *blend, const il_tree *tree, il_span key,
                        const il_rowset *output) {
    const il_lexeme *first = &tree->tokens[key.start];
    const bool is_list = first->keyword == IL_KW_ROLLUP || first->keyword == IL_KW_CUBE ||
                         first->keyword == IL_KW_GROUPING;
    if (!is_list && (first->kind == IL_TOKEN_WORD || first->kind == IL_TOKEN_QUOTED)) return;
    for (uint32_t at = key.start; at < key.end && il_spend(blend->effort, 1); at++) {
        if (tree->tokens[at].kind != IL_TOKEN_NUMBER) continue;
        const size_t position = strtoul(tree->text->buf.text + tree->tokens[at].start, NULL, 10);
        if (output->loose)
            il_blend_columns(blend, output);
        else if (position >= 1 && position <= output->columns.count)
            il_blend_add(blend, output->columns.items[position - 1]->flow);
    }
}

static void trace_key(il_scope *scope, il_span key, const il_rowset *output) {
    if (is_all(scope->tracer->tree, key)) return;
    scope->in_lone_key = scope->aliases_first && key.end == key.start + 1;
    const il_flow *flow = il_read_expression(scope, key, 0).flow;
    scope->in_lone_key = false;
    il_blend_add(&scope->rows, flow);
    il_blend_positions(&scope->rows, scope->tracer->tree, key, output);
}

static void trace_conditions(il_scope *scope) {
    const il_spans conditions = scope->select->conditions;
    for (size_t i = 0; i < conditions.count; i++) {
        const il_keyword clause =
            scope->tracer->tree->tokens[conditions.items[i].start - 1].keyword;
        scope->in_join = clause == IL_KW_ON;
        scope->aliases_first = clause == IL_KW_HAVING || clause == IL_KW_QUALIFY;
        const il_flow *flow = il_read_expression(scope, conditions.items[i], 0).flow;
        il_blend_add(&scope->rows, flow);
    }
    scope->in_join = false;
}

static void trace_keys(il_scope *scope, const il_statement *ordering, const il_rowset *output) {
    const il_select *select = scope->select;
    const il_spans order = ordering ? ordering->order : (il_spans){0};
    bool picks = ordering && ordering->limits.count;
    for (size_t i = 0; i < select->keys.count; i++) {
        const bool is_distinct_on = select->keys.items[i].start < select->list.start;
        scope->aliases_first = is_distinct_on;
        scope->rows.flow.unstable |= is_distinct_on && !order.count;
        picks |= is_distinct_on;
        trace_key(scope, select->keys.items[i], output);
    }
    scope->aliases_first = true;
    for (size_t i = 0; i < order.count; i++) {
        if (is_all(scope->tracer->tree, order.items[i]) &&
            (picks || ordering != scope->tracer->tree->root))
            il_blend_columns(&scope->rows, output);
        trace_key(scope, order.items[i], output);
    }
}

static il_rowset *keep_sight(const il_scope *scope, il_rowset *output) {
    il_sight *sights = scope->tracer->sights;
    const il_scope *outer = scope->outer;
    while (outer && !outer->select) outer = outer->outer;
    if (sights)
        sights[scope->select->index] = (il_sight){scope->select,
                                                  scope->bindings.items,
                                                  output,
                                                  scope->merged,
                                                  outer ? &sights[outer->select->index] : NULL,
                                                  outer ? outer->bindings.count : 0};
    return output;
}

il_rowset *il_trace_select(il_tracer *tracer, il_scope *outer, const il_select *select,
                           const il_statement *ordering) {
    il_scope scope = il_scope_new(tracer, outer, select);
    if (select->values.start < select->values.end)
        return keep_sight(&scope, il_trace_values(&scope));
    for (size_t i = 0; i < select->windows.count; i++)
        il_map_put(&scope.windows, il_tree_name(tracer->tree, select->windows.items[i].name),
                   &select->windows.items[i].span);
    il_rowset *output = il_rowset_new(tracer->effort.arena, NULL);
    blend_clauses(&scope);
    il_trace_from(&scope);
    const bool keyed = trace_items(&scope, output);
    trace_conditions(&scope);
    trace_keys(&scope, ordering, output);
    il_blend_number(&scope.rows, scope.aggregates && !keyed);
    output->rows = il_blend_finish(&scope.rows);
    return keep_sight(&scope, output);
}
