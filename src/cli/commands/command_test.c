#include "cli/command.h"
#include "cli/diff_text.h"
#include "cli/grid.h"

static const char *const statuses[] = {"passed", "written", "failed", "error"};

static void print_test(il_cli *cli, const il_value *test) {
    const char *status = il_get_string(test, "status"),
               *blocker = il_get_string(test, "blocked_by");
    const il_value *difference = il_get(test, "difference");
    il_print(cli->out, il_status_style(status), "%-8s", status);
    il_print(cli->out, IL_BOLD, "%s", il_get_string(test, "model"));
    if (il_get_string(test, "case"))
        il_print(cli->out, IL_PLAIN, " in %s", il_get_string(test, "case"));
    if (blocker) il_print(cli->out, IL_PLAIN, ", which needs %s", blocker);
    if (il_equal(status, "written"))
        il_print(cli->out, IL_PLAIN, " to %s", il_get_string(test, "golden"));
    il_print(cli->out, IL_DIM, " (%s)",
             il_show_seconds(cli->arena, il_get_float(test, "seconds", 0)));
    il_print(cli->out, IL_PLAIN, "\n");
    if (!difference) return;
    il_print_difference(cli->arena, cli->out, difference, (il_sides){"actual", "expected"});
    il_print(cli->out, IL_PLAIN, "\n");
}

static void render(il_cli *cli, const il_value *result) {
    const il_value *tests = il_get(result, "tests");
    const il_strings run_whole = il_get_strings(cli->arena, result, "without_fixture");
    for (size_t i = 0; i < il_size(tests); i++) print_test(cli, il_at(tests, i));
    if (run_whole.count)
        il_print_lines(cli->out, IL_DIM, "",
                       il_format(cli->arena, "Upstreams that were run, having no fixture: %s",
                                 il_join(cli->arena, run_whole, ", ")));
    il_strings tally = {0};
    for (size_t kind = 0; kind < IL_COUNT(statuses); kind++) {
        size_t count = 0;
        for (size_t i = 0; i < il_size(tests); i++)
            count += il_equal(il_get_string(il_at(tests, i), "status"), statuses[kind]);
        if (count)
            IL_PUSH(
                cli->arena, tally,
                il_format(cli->arena, "%zu %s", count,
                          il_equal(statuses[kind], "error") ? "could not run" : statuses[kind]));
    }
    if (tally.count) il_print(cli->out, IL_PLAIN, "%s.\n", il_join(cli->arena, tally, ", "));
}

const il_command il_command_test = {
    .name = "test",
    .topic = IL_TOPIC_BUILD,
    .description = "Tests each model that has a tests/golden/<model>.csv, in a scratch database. "
                   "tests/fixtures/<model>.csv stands in for an upstream. A header may be "
                   "name:type, and \\N is NULL. The order of rows does not count.",
    .examples = "interlace test\n"
                "interlace test -s orders\n"
                "interlace test -s orders --update-golden",
    .operation = "test",
    .render = render,
};
