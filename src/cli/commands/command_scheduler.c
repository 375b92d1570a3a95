#include "cli/daemon.h"

static const il_option option_once = {"once", IL_OPTION_FLAG, "Do what is due now, and exit"};

static il_status run(il_cli *cli, il_error *err) {
    const il_daemon_options options = {.fires_schedules = true,
                                       .once = il_get_bool(cli->flags, "once")};
    return il_cli_run_daemon(cli, options, err);
}

const il_command il_command_scheduler = {
    .name = "scheduler",
    .topic = IL_TOPIC_SERVE,
    .summary = "Run the daemon without HTTP: schedules and the queue",
    .examples = "interlace scheduler\n"
                "interlace scheduler --once",
    .options = (const il_option *const[]){IL_DAEMON_OPTIONS, &option_once, NULL},
    .run = run,
};
