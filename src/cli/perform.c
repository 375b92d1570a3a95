/* The one place where a command reaches an operation. */
#include <stdlib.h>

#include "base/system.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/plan_text.h"
#include "cli/progress.h"

typedef struct asker {
    il_cli *cli;
    il_progress *progress;
} asker;

static bool confirm_plan(void *context, const il_value *plan) {
    const asker *with = context;
    il_cli *cli = with->cli;
    il_progress_pause(with->progress);
    cli->plan_shown = true;
    il_print_plan(cli->arena, cli->log, plan);
    il_print(cli->log, IL_PLAIN, "\n");
    return il_ask_yes(cli, il_format(cli->arena, "Publish these changes to %s?",
                                     il_get_string(plan, "environment")));
}

/* DuckDB frees small objects by the thousand. Of those, glibc would keep only seven at hand, and
 * put the rest on lists that it must merge again and again. It reads the variable as the command
 * restarts under Python, whose __main__.py takes it out again. */
static void tune_heap(const il_cli *cli) {
    if (cli->restart)
        setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=500:glibc.malloc.mxfast=0", 0);
    il_heap_favour_speed();
}

il_status il_cli_perform(il_cli *cli, const char *operation, il_error *err) {
    const il_operation *found = NULL;
    IL_TRY(il_operation_require(operation, &found, err));
    tune_heap(cli);
    asker with = {cli, il_progress_open(cli->log, cli->cancel)};
    il_call call = {
        .arena = cli->arena,
        .request = cli->request,
        .cancel = cli->cancel,
        .events = il_progress_events(with.progress),
        .confirm = il_can_ask(cli) ? confirm_plan : NULL,
        .confirm_context = &with,
        .take_part = cli->take_part,
        .part_context = cli,
        .before_own_work = cli->restart,
    };
    if (found->effect != IL_READS_STATE) cli->log->held = false; /* no restart follows an event */
    il_status status = il_workspace_perform(cli->workspace, found, &call, err);
    il_progress_close(with.progress);
    cli->result = call.result;
    return status;
}
