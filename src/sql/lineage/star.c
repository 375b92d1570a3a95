/* The columns that a star gives, after EXCLUDE, REPLACE and RENAME. */
#include "sql/lineage/tracer.h"

typedef struct modifier {
    const char *table, *column; /* the table may be NULL */
    const char *new_name;       /* NULL excludes */
    il_span span;               /* the new column's expression */
    bool replaces, used;
} modifier;

typedef IL_VEC(modifier) modifiers;

static modifier name_modifier(const il_tracer *tracer, il_span path) {
    return (modifier){il_path_length(path) > 1 ? il_tree_key(tracer->tree, path.end - 3) : NULL,
                      il_tree_stored(tracer->tree, path.end - 1), .span = path};
}

static modifiers list_modifiers(il_scope *scope, const il_star *star) {
    il_tracer *tracer = scope->tracer;
    il_arena *arena = tracer->tree->arena;
    modifiers list = {0};
    for (size_t i = 0; i < star->excluded.count; i++)
        IL_PUSH(arena, list, name_modifier(tracer, star->excluded.items[i]));
    for (size_t i = 0; i < star->renamed.count; i++) {
        IL_PUSH(arena, list, name_modifier(tracer, star->renamed.items[i].span));
        list.items[list.count - 1].new_name =
            il_tree_stored(tracer->tree, star->renamed.items[i].name);
    }
    for (size_t i = 0; i < star->replaced.count; i++) {
        const char *name = il_tree_stored(tracer->tree, star->replaced.items[i].name);
        IL_PUSH(arena, list, {NULL, name, name, star->replaced.items[i].span, .replaces = true});
    }
    /* Spark can leave out a struct's field this way. */
    const bool plain =
        tracer->tree->text->dialect->naming.qualified_excludes && !scope->select->merges_columns;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].table && !plain) il_give_up(&tracer->effort, "a qualified name after *");
    return list;
}

static il_starred_list list_qualified(il_scope *scope, il_span path) {
    il_tracer *tracer = scope->tracer;
    size_t found = 0, matches = 0;
    for (size_t i = 0; i < scope->bindings.count && il_spend(&tracer->effort, 1); i++) {
        if (!il_names_binding(tracer, path, il_path_length(path), &scope->bindings.items[i]))
            continue;
        found = i;
        matches++;
    }
    if (matches == 1) return il_binding_columns(scope, found);
    if (matches) il_give_up(&tracer->effort, "two tables of one name");
    il_starred_list fields = {0}; /* a struct's, or those of an outer query's table */
    IL_PUSH(tracer->tree->arena, fields,
            {{IL_UNLISTED, IL_EVERY_COLUMN, il_read_expression(scope, path, 0).flow}});
    return fields;
}

static bool is_for_table(const modifier *change, const il_starred *starred) {
    return !change->table || il_equal(change->table, starred->table);
}

static il_attribute hide_modified(il_effort *effort, const il_starred *starred, modifiers changes) {
    il_attribute column = starred->column;
    if (!changes.count || !il_spend(effort, column.hidden.count)) return column;
    il_blend blend = il_blend_new(effort);
    il_blend_pass(&blend, column.flow);
    column.hidden.capacity = column.hidden.count; /* so that it is copied before it grows */
    for (const modifier *change = changes.items; change < changes.items + changes.count; change++) {
        if (!is_for_table(change, starred)) continue;
        IL_PUSH(effort->arena, column.hidden, change->column);
        il_blend_text(&blend, change->column);
        il_blend_text(&blend, change->new_name);
    }
    column.flow = il_blend_finish(&blend);
    return column;
}

/* `found` is NULL for a column that is not listed. */
static void add_modified(il_scope *scope, modifier *change, const il_attribute *found,
                         il_rowset *output) {
    if (change->replaces && change->used)
        il_give_up(&scope->tracer->effort, "REPLACE of a name that two columns have");
    change->used = true;
    if (scope->tracer->noting && found && !change->replaces)
        il_note_meaning(scope, change->span,
                        (il_meaning){change->span.end - 1, found->named_at, found->flow});
    if (!change->new_name) return;
    const il_reading reading = found && !change->replaces
                                   ? (il_reading){found->flow}
                                   : il_read_expression(scope, change->span, 0);
    if (reading.decides_rows) il_blend_add(&scope->rows, reading.flow);
    const il_attribute column = {IL_NAMED, change->new_name, reading.flow,
                                 .spreads = reading.spreads};
    il_rowset_add(output, column);
    il_scope_add_alias(scope, &column, &(il_reading){reading.flow});
}

static modifier *find_modifier(modifiers changes, const il_starred *starred) {
    for (size_t i = 0; i < changes.count && starred->column.kind == IL_NAMED; i++)
        if (is_for_table(&changes.items[i], starred) &&
            il_equal_nocase(changes.items[i].column, starred->column.name))
            return &changes.items[i];
    return NULL;
}

void il_trace_star(il_scope *scope, const il_item *item, il_rowset *output) {
    il_effort *effort = &scope->tracer->effort;
    il_starred_list list = scope->starred;
    if (item && item->span.start < item->star->span.start)
        list = list_qualified(scope, (il_span){item->span.start, item->star->span.start - 1});
    if (item && item->alias) il_give_up(effort, "a star with an alias");
    const modifiers changes = item ? list_modifiers(scope, item->star) : (modifiers){0};
    bool open = false;
    for (size_t i = 0; i < list.count && il_spend(effort, 1 + changes.count); i++) {
        const il_starred *starred = &list.items[i];
        modifier *change = find_modifier(changes, starred);
        open |= starred->column.kind == IL_UNLISTED;
        if (change)
            add_modified(scope, change, &starred->column, output);
        else if (starred->column.kind == IL_UNLISTED)
            il_rowset_add(output, hide_modified(effort, starred, changes));
        else
            il_rowset_add(output, starred->column);
    }
    for (size_t i = 0; i < changes.count && !effort->opaque; i++) {
        if (changes.items[i].used) continue;
        if (!open) il_give_up(effort, "a name after * that is no column");
        add_modified(scope, &changes.items[i], NULL, output);
    }
}
