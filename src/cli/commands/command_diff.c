#include "cli/command.h"
#include "cli/grid.h"

typedef struct sides {
    const char *left, *right;
} sides;

static void print_own_columns(il_output *out, const il_value *columns, const char *side) {
    for (size_t i = 0; i < il_size(columns); i++)
        il_print(out, IL_PLAIN, "  column %s (%s) is only in %s\n",
                 il_get_string(il_at(columns, i), "name"), il_get_string(il_at(columns, i), "type"),
                 side);
}

static void print_columns(il_output *out, const il_value *columns, sides names) {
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

static void print_kind(il_cli *cli, const il_value *table, const char *kind, const char *wording,
                       const il_value *sample) {
    int64_t count = il_get_int(il_get(table, "rows"), kind, 0);
    if (!count) return;
    il_print(cli->out, IL_PLAIN, "\n");
    il_print_lines(cli->out, IL_YELLOW, "  ",
                   il_format(cli->arena, "%s %s", il_counted(cli->arena, count, "row"), wording));
    il_print_rows(cli->out, sample, 4);
}

static void print_different(il_cli *cli, const il_value *table, sides names) {
    il_arena *arena = cli->arena;
    const il_value *rows = il_get(table, "rows"), *samples = il_get(table, "samples");
    const char *key = il_join(arena, il_get_strings(arena, table, "key"), ", ");
    il_print(cli->out, IL_PLAIN, "  %s in %s, %s in %s; %s%s\n",
             il_counted(arena, il_get_int(rows, "left", 0), "row"), names.left,
             il_show_count(arena, il_get_int(rows, "right", 0)), names.right,
             *key ? "paired by " : "compared whole (--on KEY pairs them)", key);
    if (il_get(table, "note")) il_print_lines(cli->out, IL_DIM, "  ", il_get_string(table, "note"));
    print_columns(cli->out, il_get(table, "columns"), names);

    il_value *changed = il_value_copy(arena, il_get(samples, "changed"));
    const il_value *titles = il_get(changed, "columns");
    if (titles) {
        il_at(titles, il_size(titles) - 2)->text = names.left;
        il_at(titles, il_size(titles) - 1)->text = names.right;
    }
    print_kind(
        cli, table, "changed",
        il_format(arena, "changed: %s", changed_columns(arena, il_get(table, "changed_columns"))),
        changed);
    print_kind(cli, table, "only_left", il_format(arena, "only in %s", names.left),
               il_get(samples, "only_left"));
    print_kind(cli, table, "only_right", il_format(arena, "only in %s", names.right),
               il_get(samples, "only_right"));
}

static void print_table(il_cli *cli, const il_value *table, sides names) {
    const char *status = il_get_string(table, "status"), *model = il_get_string(table, "model");
    if (model) il_print_lines(cli->out, IL_BOLD, "", model);
    if (il_equal(status, "different"))
        print_different(cli, table, names);
    else if (il_equal(status, "other_engine"))
        il_print(cli->out, IL_PLAIN, "  is on different engines; its rows are not compared\n");
    else
        il_print(cli->out, IL_PLAIN, "  is only in %s\n",
                 il_equal(status, "only_left") ? names.left : names.right);
    il_print(cli->out, IL_PLAIN, "\n");
}

static void render(il_cli *cli, const il_value *result) {
    const sides names = {il_get_string(result, "left"), il_get_string(result, "right")};
    const il_value *tables = il_get(result, "tables"), *first = il_at(tables, 0);
    int64_t same = 0;
    for (size_t i = 0; i < il_size(tables); i++) {
        if (il_get_bool(il_at(tables, i), "identical"))
            same++;
        else
            print_table(cli, il_at(tables, i), names);
    }
    const char *amount =
        first && !il_get(first, "model")
            ? il_counted(cli->arena, il_get_int(il_get(first, "rows"), "left", 0), "row")
            : il_counted(cli->arena, same, "model");
    if (il_get_bool(result, "identical")) {
        il_print(cli->out, IL_GREEN, "No differences");
        il_print(cli->out, IL_PLAIN, " between %s and %s (%s).\n", names.left, names.right, amount);
    } else if (same) {
        il_print(cli->out, IL_PLAIN, "No differences in %s.\n",
                 il_counted(cli->arena, same, "other model"));
    }
}

const il_command il_command_diff = {
    .name = "diff",
    .topic = IL_TOPIC_INSPECT,
    .summary = "Compare the data of two environments, or two tables",
    .description =
        "Shows the columns and rows that differ, with samples. Exits 1 if anything does.",
    .examples = "interlace diff -e dev --against prod\n"
                "interlace diff -e dev -s orders --on order_id\n"
                "interlace diff --source main.orders --target legacy.orders --on order_id",
    .operation = "diff",
    .render = render,
};
