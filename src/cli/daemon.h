/* What `serve` and `scheduler` share: the daemon's flags, and its log. */
#ifndef IL_CLI_DAEMON_H
#define IL_CLI_DAEMON_H

#include "cli/command.h"
#include "daemon/daemon.h"

extern const il_option il_option_interval, il_option_no_apply, il_option_gc_every;

#define IL_DAEMON_OPTIONS                                                                          \
    &il_option_environment, &il_option_var, &il_option_interval, &il_option_no_apply,              \
        &il_option_gc_every

/* A flag that takes seconds or a duration. `duration` keeps its value if the flag is not given. */
il_status il_cli_duration(const il_cli *cli, const il_option *option, int64_t *duration,
                          il_error *err);

/* Adds the shared flags to `options`, and runs the daemon until it is told to stop. */
il_status il_cli_run_daemon(il_cli *cli, il_daemon_options options, il_error *err);

#endif
