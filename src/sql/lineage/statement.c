/* Statements: CTEs, set operations, and the clauses after them. */
#include <assert.h>

#include "sql/lineage/tracer.h"

typedef IL_VEC(il_rowset *) rowsets;

static il_rowset *unite_by_position(il_effort *effort, rowsets terms) {
    const il_rowset *first = terms.items[0];
    il_rowset *output = il_rowset_new(effort->arena, NULL);
    for (size_t i = 0; i < first->columns.count && !effort->opaque; i++) {
        il_attribute column = *first->columns.items[i];
        il_blend blend = il_blend_new(effort);
        il_blend_pass(&blend, column.flow);
        if (first->loose) il_blend_number(&blend, i);
        for (size_t term = 1; term < terms.count && il_spend(effort, 1); term++) {
            const il_rowset *other = terms.items[term];
            if (!first->loose && other->loose) il_blend_number(&blend, i);
            if (first->loose || other->loose)
                il_blend_columns(&blend, other);
            else if (other->columns.count == first->columns.count)
                il_blend_add(&blend, other->columns.items[i]->flow);
            else
                il_give_up(effort, "a set operation whose sides differ in width");
        }
        column.flow = il_blend_finish(&blend);
        il_rowset_add(output, column);
    }
    return output;
}

static il_rowset *unite_by_name(il_effort *effort, rowsets terms) {
    il_rowset *output = il_rowset_new(effort->arena, NULL);
    for (size_t term = 0; term < terms.count; term++) {
        for (size_t i = 0; i < terms.items[term]->columns.count && il_spend(effort, 1); i++) {
            il_attribute column = *terms.items[term]->columns.items[i];
            if (column.kind == IL_NAMED && il_map_get(&output->by_name, column.name)) continue;
            il_blend blend = il_blend_new(effort);
            if (column.kind != IL_NAMED) {
                il_blend_number(&blend, term);
                il_blend_pass(&blend, column.flow);
                column.spreads = true; /* it may share its place with another term's */
            }
            for (size_t j = 0; column.kind == IL_NAMED && j < terms.count && il_spend(effort, 1);
                 j++) {
                il_blend_number(&blend, j);
                il_blend_column(&blend, terms.items[j], column.name, IL_POSSIBLE);
            }
            column.flow = il_blend_finish(&blend);
            il_rowset_add(output, column);
        }
    }
    return output;
}

static il_rowset *trace_term(il_tracer *tracer, il_scope *outer, const il_term *term) {
    return term->select ? il_trace_select(tracer, outer, term->select, NULL)
                        : il_trace_statement(tracer, outer, term->nested);
}

static il_rowset *trace_terms(il_scope *scope, const il_statement *statement) {
    il_tracer *tracer = scope->tracer;
    const il_term *terms = statement->terms.items;
    bool compares = false, by_name = false, intersects = false;
    for (size_t i = 1; i < statement->terms.count; i++) {
        compares |= terms[i].operation != IL_KW_UNION || !terms[i].all;
        by_name |= terms[i].by_name;
        intersects |= terms[i].operation == IL_KW_INTERSECT;
    }
    if (by_name && intersects) il_give_up(&tracer->effort, "BY NAME beside INTERSECT");
    rowsets run = {0}; /* the terms that are matched in the same way */
    for (size_t i = 0; i < statement->terms.count; i++) {
        il_rowset *traced = trace_term(tracer, scope->outer, &terms[i]);
        IL_PUSH(tracer->tree->arena, run, traced);
        il_blend_number(&scope->rows, terms[i].operation);
        il_blend_number(&scope->rows, (2U * terms[i].all) + terms[i].by_name);
        il_blend_add(&scope->rows, traced->rows);
        if (compares) il_blend_columns(&scope->rows, traced);
        if (!i || (i + 1 < statement->terms.count && terms[i + 1].by_name == terms[i].by_name))
            continue;
        run.items[0] = terms[i].by_name ? unite_by_name(&tracer->effort, run)
                                        : unite_by_position(&tracer->effort, run);
        run.count = 1;
    }
    assert(run.count == 1);
    return run.items[0];
}

/* Outside a SELECT, a key that is no output column means whatever the engine can find for it. */
static void trace_outer_order(il_scope *scope, il_span key, const il_rowset *output) {
    il_tracer *tracer = scope->tracer;
    const il_lexeme *first = &tracer->tree->tokens[key.start];
    const bool alone = key.end == key.start + 1;
    const il_attribute *named =
        alone && first->role == IL_ROLE_COLUMN
            ? il_blend_column(&scope->rows, output, il_tree_stored(tracer->tree, key.start),
                              IL_CERTAIN)
            : NULL;
    if (named && tracer->tracking) {
        tracer->tracking->seen[key.start] = true;
        tracer->tracking->meant[key.start] = named->tracked;
    }
    if (named && tracer->noting)
        il_note_meaning(scope, key, (il_meaning){key.start, named->named_at, named->flow});
    if (first->keyword == IL_KW_ALL)
        il_blend_columns(&scope->rows, output);
    else if (alone && first->kind == IL_TOKEN_NUMBER)
        il_blend_positions(&scope->rows, tracer->tree, key, output);
    else if (!named)
        il_give_up(&tracer->effort, "ORDER BY an expression after a set operation or brackets");
}

static il_rowset *trace_body(il_scope *scope, const il_statement *statement) {
    const il_term *last = &statement->terms.items[statement->terms.count - 1];
    const il_select *select = last->select;
    if (statement->terms.count == 1 && select && select->values.start == select->values.end) {
        il_rowset *output = il_trace_select(scope->tracer, scope->outer, select, statement);
        il_blend_add(&scope->rows, output->rows);
        return output;
    }
    il_rowset *output = trace_terms(scope, statement);
    uint32_t tail = select ? select->span.end : last->nested->span.end;
    if (select && select->values.end) tail = select->values.end;
    il_blend_tokens(&scope->rows, scope->tracer, (il_span){tail, statement->span.end});
    for (size_t i = 0; i < statement->order.count; i++)
        trace_outer_order(scope, statement->order.items[i], output);
    return output;
}

static const il_rowset *trace_cte(il_tracer *tracer, il_scope *outer, const il_with *cte) {
    return il_rename_columns(tracer, il_trace_statement(tracer, outer, cte->body), cte->columns);
}

/* Each round can move a value to another column, so all of it is made from all that it reads. */
static const il_rowset *trace_recursion(il_tracer *tracer, il_scope *outer, const il_with *cte) {
    il_effort *effort = &tracer->effort;
    il_blend blend = il_blend_new(effort);
    il_blend_number(&blend, cte->index);
    il_rowset *itself = il_rowset_new(effort->arena, il_blend_finish(&blend));
    il_rowset_add(itself, (il_attribute){IL_UNLISTED, IL_EVERY_COLUMN, itself->rows});
    tracer->ctes[cte->index] = itself;
    const il_rowset *once = trace_cte(tracer, outer, cte);

    blend = il_blend_new(effort);
    il_blend_add(&blend, once->rows);
    il_blend_columns(&blend, once);
    il_rowset *output = il_rowset_new(effort->arena, il_blend_finish(&blend));
    for (size_t i = 0; i < once->columns.count; i++) {
        il_attribute column = *once->columns.items[i];
        blend = il_blend_new(effort);
        il_blend_number(&blend, i);
        il_blend_add(&blend, output->rows);
        column.flow = il_blend_finish(&blend);
        il_rowset_add(output, column);
    }
    return output;
}

il_rowset *il_trace_statement(il_tracer *tracer, il_scope *outer, const il_statement *statement) {
    for (size_t i = 0; i < statement->ctes.count; i++) {
        const il_with *cte = statement->ctes.items[i];
        tracer->ctes[cte->index] =
            cte->reads_itself ? trace_recursion(tracer, outer, cte) : trace_cte(tracer, outer, cte);
    }
    il_scope scope = il_scope_new(tracer, outer, NULL);
    il_rowset *output = trace_body(&scope, statement);
    for (size_t i = 0; i < statement->limits.count; i++) {
        const il_reading limit = il_read_expression(&scope, statement->limits.items[i], 0);
        il_blend_add(&scope.rows, limit.flow);
        scope.rows.flow.unstable |= !statement->order.count;
    }
    output->rows = il_blend_finish(&scope.rows);
    return output;
}
