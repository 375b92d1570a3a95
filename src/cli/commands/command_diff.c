#include "cli/command.h"
#include "cli/diff_text.h"

static void print_table(il_cli *cli, const il_value *table, il_sides names) {
    const char *status = il_get_string(table, "status"), *model = il_get_string(table, "model");
    if (model) il_print_lines(cli->out, IL_BOLD, "", model);
    if (il_equal(status, "different"))
        il_print_difference(cli->arena, cli->out, table, names);
    else if (il_equal(status, "dropped") || il_equal(status, "overwritten"))
        il_print(cli->out, IL_YELLOW, "  cannot be compared: its table in %s has since been %s\n",
                 names.right, status);
    else
        il_print(cli->out, IL_PLAIN, "  is only in %s\n",
                 il_equal(status, "only_left") ? names.left : names.right);
    il_print(cli->out, IL_PLAIN, "\n");
}

static void render(il_cli *cli, const il_value *result) {
    const il_sides names = {il_get_string(result, "left"), il_get_string(result, "right")};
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
    .description =
        "Shows the columns and rows that differ, with samples. Exits 1 if anything does.",
    .examples = "interlace diff -e dev --against prod\n"
                "interlace diff --against prod@12\n"
                "interlace diff -e dev -s orders --on order_id\n"
                "interlace diff --source main.orders --target legacy.orders --on order_id",
    .operation = "diff",
    .render = render,
};
