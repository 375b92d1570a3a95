#include "cli/run_text.h"

static void render(il_cli *cli, const il_value *checks) {
    if (!il_size(checks)) {
        il_print(cli->log, IL_PLAIN, "No checks were run.\n");
        return;
    }
    il_print_check_warnings(cli->log, checks);
    il_print_checks(cli->out, checks);
    il_print(cli->out, IL_PLAIN, "\n%s.\n", il_checks_tally(cli->arena, checks));
}

const il_command il_command_checks_run = {
    .name = "checks run",
    .topic = IL_TOPIC_INSPECT,
    .description = "Builds nothing. Exits 1 if a check of severity error fails.",
    .examples = "interlace checks run\n"
                "interlace checks run -e dev -s orders+ --json",
    .operation = "checks_run",
    .render = render,
};
