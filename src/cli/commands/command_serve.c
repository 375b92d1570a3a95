#include "base/clock.h"
#include "cli/daemon.h"
#include "http/server.h"

enum { USUAL_PORT = 8000, USUAL_BACKLOG = 1000000 };

static const il_option option_host = {"host", IL_OPTION_TEXT,
                                      "The address to listen on (default: 127.0.0.1)", "ADDRESS"};
static const il_option option_port = {"port", IL_OPTION_INTEGER,
                                      "The port, or 0 for any free one (default: 8000)", "N"};
static const il_option option_no_scheduler = {
    "no_scheduler", IL_OPTION_FLAG, "Fire no schedules; streams and the queue still work"};
static const il_option option_allow_open = {
    "allow_open", IL_OPTION_FLAG, "Answer other machines even while there are no API keys"};
static const il_option option_max_backlog = {
    "max_backlog", IL_OPTION_INTEGER,
    "Answer 429 while a stream has this many events to flush (default: 1000000)", "N"};
static const il_option option_query_timeout = {"query_timeout", IL_OPTION_TEXT,
                                               "The time limit of /query (default: 30s)", "TIME"};

static il_status run(il_cli *cli, il_error *err) {
    const char *host = il_get_string(cli->flags, "host");
    const int64_t port = il_get_int(cli->flags, "port", USUAL_PORT);
    if (port < 0 || port > UINT16_MAX)
        return il_fail(err, IL_EUSAGE, "--port must be between 0 and %d", UINT16_MAX);
    il_daemon_options options = {
        .fires_schedules = !il_get_bool(cli->flags, "no_scheduler"),
        .front_end = &il_http_front_end,
        .address = host ? host : "127.0.0.1",
        .port = (int)port,
        .allows_open = il_get_bool(cli->flags, "allow_open"),
        .largest_backlog = il_get_int(cli->flags, "max_backlog", USUAL_BACKLOG),
        .query_time = 30 * IL_SECOND,
    };
    if (options.largest_backlog < 1)
        return il_fail(err, IL_EUSAGE, "--max-backlog must be at least 1");
    IL_TRY(il_cli_duration(cli, &option_query_timeout, &options.query_time, err));
    return il_cli_run_daemon(cli, options, err);
}

const il_command il_command_serve = {
    .name = "serve",
    .topic = IL_TOPIC_SERVE,
    .summary = "Run the daemon: streams, schedules, the HTTP API and the web page",
    .description = "It applies once, without --force, and then refreshes only what is published. "
                   "Other commands go through it while it runs.",
    .examples = "interlace serve\n"
                "interlace serve --port 9000 --no-apply",
    .options = (const il_option *const[]){IL_DAEMON_OPTIONS, &option_host, &option_port,
                                          &option_no_scheduler, &option_allow_open,
                                          &option_max_backlog, &option_query_timeout, NULL},
    .run = run,
};
