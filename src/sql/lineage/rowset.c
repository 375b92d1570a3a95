#include "sql/lineage/blend.h"

il_rowset *il_rowset_new(il_arena *arena, const il_flow *rows) {
    il_rowset *rowset = IL_NEW(arena, il_rowset);
    *rowset = (il_rowset){.rows = rows, .by_name = il_map_new(arena)};
    return rowset;
}

void il_rowset_add(il_rowset *rowset, il_attribute column) {
    il_arena *arena = rowset->by_name.arena;
    il_attribute *added = IL_NEW(arena, il_attribute);
    *added = column;
    added->position = rowset->columns.count;
    if (column.kind == IL_NAMED && il_map_get(&rowset->by_name, column.name))
        added->kind = IL_UNNAMED;
    if (added->kind == IL_NAMED)
        il_map_put(&rowset->by_name, column.name, added);
    else
        IL_PUSH(arena, rowset->nameless, added);
    IL_PUSH(arena, rowset->columns, added);
    rowset->loose |= column.kind == IL_UNLISTED || column.spreads;
}

void il_rowset_add_stored(il_rowset *rowset, const char *table, il_attribute column,
                          const char *digest) {
    il_arena *arena = rowset->by_name.arena;
    const char *name = il_strdup(arena, column.name);
    il_origin *origin = IL_NEW(arena, il_origin);
    *origin = (il_origin){table, column.kind == IL_UNLISTED ? NULL : name};
    il_flow *flow = IL_NEW(arena, il_flow);
    *flow = (il_flow){{origin, 1, 1}, digest, column.flow && column.flow->unstable};
    il_rowset_add(rowset, (il_attribute){column.kind, name, flow, .spreads = column.spreads});
}

il_rowset *il_rowset_unknown(il_arena *arena, const char *table, const char *digest) {
    il_flow *rows = IL_NEW(arena, il_flow);
    rows->digest = digest;
    il_rowset *rowset = il_rowset_new(arena, rows);
    il_rowset_add_stored(rowset, table, (il_attribute){IL_UNLISTED, IL_EVERY_COLUMN}, digest);
    return rowset;
}

const il_flow *il_rowset_flow(il_arena *arena, const il_rowset *rowset, const char *name) {
    const il_attribute *found = il_map_get(&rowset->by_name, name);
    if (found) return found->flow;
    il_effort effort = {arena, .budget = SIZE_MAX};
    il_blend blend = il_blend_new(&effort);
    bool possible = false;
    for (size_t i = 0; i < rowset->nameless.count; i++) {
        const il_attribute *column = rowset->nameless.items[i];
        if (il_equal_nocase(column->name, name)) return column->flow;
        possible |= column->kind == IL_UNLISTED && !il_strings_have(column->hidden, name);
    }
    il_blend_column(&blend, rowset, name, IL_CERTAIN);
    return possible ? il_blend_finish(&blend) : NULL;
}
