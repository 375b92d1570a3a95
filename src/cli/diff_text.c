#include "cli/diff_text.h"

#include "cli/grid.h"

static void print_own_columns(il_output *out, const il_value *columns, const char *side) {
    for (size_t i = 0; i < il_size(columns); i++)
        il_print(out, IL_PLAIN, "  column %s (%s) is only in %s\n",
                 il_get_string(il_at(columns, i), "name"), il_get_string(il_at(columns, i), "type"),
                 side);
}

static void print_columns(il_output *out, const il_value *columns, il_sides names) {
    const il_value *retyped = il_get(columns, "retyped");
    print_own_columns(out, il_get(columns, "only_left"), names.left);
    print_own_columns(out, il_get(columns, "only_right"), names.right);
    for (size_t i = 0; i < il_size(retyped); i++) {
        const il_value *column = il_at(retyped, i);
        il_print(out, IL_PLAIN, "  column %s is %s in %s, and %s in %s\n",
                 il_get_string(column, "name"), il_get_string(column, "left"), names.left,
                 il_get_string(column, "right"), names.right);
    }
}

static const char *changed_columns(il_arena *arena, const il_value *counts) {
    il_strings parts = {0};
    for (size_t i = 0; i < il_size(counts); i++) {
        const char *name = counts->members.items[i].key;
        IL_PUSH(
            arena, parts,
            il_format(arena, "%s in %s", name, il_show_count(arena, il_get_int(counts, name, 0))));
    }
    return il_join(arena, parts, ", ");
}

static void print_kind(il_arena *arena, il_output *out, const il_value *table, const char *kind,
                       const char *wording, const il_value *sample) {
    int64_t count = il_get_int(il_get(table, "rows"), kind, 0);
    if (!count) return;
    il_print(out, IL_PLAIN, "\n");
    il_print_lines(out, IL_YELLOW, "  ",
                   il_format(arena, "%s %s", il_counted(arena, count, "row"), wording));
    il_print_rows(out, sample, 4);
}

void il_print_difference(il_arena *arena, il_output *out, const il_value *table, il_sides names) {
    const il_value *rows = il_get(table, "rows"), *samples = il_get(table, "samples");
    const char *key = il_join(arena, il_get_strings(arena, table, "key"), ", ");
    il_print(out, IL_PLAIN, "  %s in %s, %s in %s; %s%s\n",
             il_counted(arena, il_get_int(rows, "left", 0), "row"), names.left,
             il_show_count(arena, il_get_int(rows, "right", 0)), names.right,
             *key ? "paired by " : "compared whole", key);
    if (il_get(table, "note")) il_print_lines(out, IL_DIM, "  ", il_get_string(table, "note"));
    print_columns(out, il_get(table, "columns"), names);

    il_value *changed = il_value_copy(arena, il_get(samples, "changed"));
    const il_value *titles = il_get(changed, "columns");
    if (titles) {
        il_at(titles, il_size(titles) - 2)->text = names.left;
        il_at(titles, il_size(titles) - 1)->text = names.right;
    }
    print_kind(
        arena, out, table, "changed",
        il_format(arena, "changed: %s", changed_columns(arena, il_get(table, "changed_columns"))),
        changed);
    print_kind(arena, out, table, "only_left", il_format(arena, "only in %s", names.left),
               il_get(samples, "only_left"));
    print_kind(arena, out, table, "only_right", il_format(arena, "only in %s", names.right),
               il_get(samples, "only_right"));
}
