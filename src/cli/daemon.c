#include "cli/daemon.h"

#include <stdlib.h>

#include "base/clock.h"
#include "cli/report.h"
#include "plan/names.h"

const il_option il_option_interval = {
    "interval", IL_OPTION_TEXT,
    "The longest wait before it looks at the queue, the keys, files and tables (default: 5s)",
    "TIME"};
const il_option il_option_gc_every = {"gc_every", IL_OPTION_TEXT, "Run gc this often, such as 1d",
                                      "TIME"};
const il_option il_option_no_apply = {"no_apply", IL_OPTION_FLAG, "Do not apply at start-up"};

static pthread_mutex_t log_turn = PTHREAD_MUTEX_INITIALIZER;

static void log_event(void *log, const il_value *event) {
    const char *type = il_get_string(event, "type");
    pthread_mutex_lock(&log_turn);
    if (il_equal(type, "warning")) {
        il_report_warning(log, event);
    } else if (il_equal(type, "failure")) {
        il_error failure = {0};
        il_error_from_value(&failure, il_get(event, "error"), IL_EENGINE);
        il_report_past_error(log, &failure);
        il_error_clear(&failure);
    } else {
        il_arena *arena = il_arena_new();
        il_print(log, IL_DIM, "%s ", il_time_format(arena, il_now() / IL_SECOND * IL_SECOND));
        il_print(log, IL_PLAIN, "%s\n", il_get_string(event, "message"));
        il_arena_free(arena);
    }
    il_output_flush(log);
    pthread_mutex_unlock(&log_turn);
}

il_status il_cli_duration(const il_cli *cli, const il_option *option, int64_t *duration,
                          il_error *err) {
    const char *text = il_get_string(cli->flags, option->key);
    if (!text) return IL_OK;
    char *end = NULL;
    double seconds = strtod(text, &end);
    *duration = !*end && seconds > 0 && seconds < INT32_MAX ? (int64_t)(seconds * IL_SECOND) : 0;
    if ((!*end || il_duration_parse(text, duration)) && *duration > 0) return IL_OK;
    return il_fail(err, IL_EUSAGE, "%s takes a time such as 0.5, 30s or 5m, not \"%s\"",
                   il_option_flag(cli->arena, option), text);
}

il_status il_cli_run_daemon(il_cli *cli, il_daemon_options options, il_error *err) {
    const char *environment = il_get_string(cli->flags, "environment");
    IL_TRY(il_environment_name(cli->arena, environment ? environment : IL_PRODUCTION,
                               &options.environment, err));
    options.interval = 5 * IL_SECOND;
    IL_TRY(il_cli_duration(cli, &il_option_interval, &options.interval, err));
    IL_TRY(il_cli_duration(cli, &il_option_gc_every, &options.gc_every, err));
    options.workspace = cli->workspace;
    options.stop = cli->cancel;
    options.log = (il_events){log_event, cli->log};
    options.vars = il_get_strings(cli->arena, cli->flags, "var");
    options.applies = !il_get_bool(cli->flags, "no_apply");
    return il_daemon_run(&options, err);
}
