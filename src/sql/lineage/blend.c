#include "sql/lineage/blend.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool il_give_up(il_effort *effort, const char *reason) {
    if (!effort->opaque) effort->opaque = reason;
    return false;
}

bool il_spend(il_effort *effort, size_t amount) {
    if (amount > effort->budget) return il_give_up(effort, "a query of this size");
    effort->budget -= amount;
    return !effort->opaque;
}

il_blend il_blend_new(il_effort *effort) {
    il_blend blend = {.effort = effort};
    if (effort->digests) blend.hash = il_hash_new();
    return blend;
}

void il_blend_text(il_blend *blend, const char *text) {
    if (blend->effort->digests) il_hash_field(&blend->hash, text);
}

void il_blend_number(il_blend *blend, size_t number) {
    if (blend->effort->digests) il_hash_number(&blend->hash, (int64_t)number);
}

void il_blend_origin(il_blend *blend, il_origin origin) {
    IL_PUSH(blend->effort->arena, blend->flow.origins, origin);
}

static void take(il_blend *blend, const il_flow *flow, const char *column,
                 il_likelihood likelihood) {
    if (!il_spend(blend->effort, 1 + flow->origins.count)) return;
    il_blend_text(blend, flow->digest);
    blend->flow.unstable |= flow->unstable;
    blend->flow.computed |= flow->computed && likelihood != IL_UNLIKELY;
    for (size_t i = 0; likelihood != IL_UNLIKELY && i < flow->origins.count; i++) {
        il_origin origin = flow->origins.items[i];
        if (!origin.column) origin.column = column;
        origin.possible |= likelihood == IL_POSSIBLE;
        il_blend_origin(blend, origin);
    }
}

void il_blend_add(il_blend *blend, const il_flow *flow) {
    take(blend, flow, IL_EVERY_COLUMN, IL_CERTAIN);
}

void il_blend_pass(il_blend *blend, const il_flow *flow) { take(blend, flow, NULL, IL_CERTAIN); }

void il_blend_columns(il_blend *blend, const il_rowset *rowset) {
    il_blend_number(blend, rowset->columns.count);
    blend->flow.computed = true;
    for (size_t i = 0; i < rowset->columns.count && !blend->effort->opaque; i++) {
        il_blend_text(blend, rowset->columns.items[i]->name);
        il_blend_add(blend, rowset->columns.items[i]->flow);
    }
}

/* DuckDB calls the second `id` of a rowset `id_1`, or `id:1`. */
static const il_attribute *find_renumbered(il_arena *arena, const il_rowset *rowset,
                                           const char *name) {
    size_t end = strlen(name);
    while (end && name[end - 1] >= '0' && name[end - 1] <= '9') end--;
    if (!end || !name[end] || !strchr("_:", name[end - 1])) return NULL;
    return il_map_get(&rowset->by_name, il_strndup(arena, name, end - 1));
}

static void take_nameless(il_blend *blend, const il_attribute *column, const char *name,
                          il_likelihood likelihood) {
    if (!il_spend(blend->effort, 1 + column->hidden.count)) return;
    if (il_strings_have(column->hidden, name)) return;
    il_blend_text(blend, name);
    const bool doubtful = column->kind != IL_UNLISTED && likelihood == IL_CERTAIN;
    take(blend, column->flow, name, doubtful ? IL_POSSIBLE : likelihood);
}

/* An earlier column may have taken the name, and in Postgres another may differ only in case. */
static void take_rivals(il_blend *blend, const il_rowset *rowset, const il_attribute *found) {
    for (size_t i = 0; i < rowset->nameless.count && il_spend(blend->effort, 1); i++) {
        const il_attribute *other = rowset->nameless.items[i];
        if (il_equal_nocase(other->name, found->name) && !il_equal(other->name, found->name))
            take_nameless(blend, other, found->name, IL_POSSIBLE);
        else if (other->position < found->position)
            take_nameless(blend, other, found->name, IL_UNLIKELY);
    }
}

const il_attribute *il_blend_column(il_blend *blend, const il_rowset *rowset, const char *name,
                                    il_likelihood likelihood) {
    const il_attribute *found = il_map_get(&rowset->by_name, name);
    if (found) {
        il_blend_add(blend, found->flow);
        take_rivals(blend, rowset, found);
    } else if (rowset->nameless.count) {
        for (size_t i = 0; i < rowset->nameless.count && !blend->effort->opaque; i++)
            take_nameless(blend, rowset->nameless.items[i], name, likelihood);
        const il_attribute *first = find_renumbered(blend->effort->arena, rowset, name);
        if (first) take(blend, first->flow, name, IL_UNLIKELY);
    }
    return found;
}

static int compare_origins(const void *left_item, const void *right_item) {
    const il_origin *left = left_item, *right = right_item;
    const int by_table = left->table == right->table ? 0 : strcmp(left->table, right->table);
    if (by_table) return by_table;
    if (!left->column || !right->column) return !right->column - !left->column;
    return strcasecmp(left->column, right->column);
}

static void drop_repeats(il_origins *origins) {
    qsort(origins->items, origins->count, sizeof(il_origin), compare_origins);
    size_t last = 0;
    for (size_t i = 1; i < origins->count; i++) {
        if (compare_origins(&origins->items[last], &origins->items[i]))
            origins->items[++last] = origins->items[i];
        else
            origins->items[last].possible &= origins->items[i].possible;
    }
    origins->count = last + 1;
}

const il_flow *il_blend_finish(il_blend *blend) {
    il_flow *flow = IL_NEW(blend->effort->arena, il_flow);
    *flow = blend->flow;
    if (flow->origins.count > 1) drop_repeats(&flow->origins);
    if (blend->effort->digests) flow->digest = il_hash_finish(&blend->hash, blend->effort->arena);
    return flow;
}
