/* The daemon's start and its orderly end. */
#include "daemon/control.h"
#include "daemon/duties.h"
#include "daemon/job.h"
#include "daemon/troubles.h"
#include "exec/redact.h"
#include "state/runs.h"

static const int64_t POLL = IL_SECOND / 50;
/* The first requests wait this long for the start-up apply, so that a small project is never seen
 * before it is published. */
static const int64_t HEAD_START = 2 * IL_SECOND;

typedef struct process {
    il_daemon daemon;
    il_runner runner;
    il_scheduler scheduler;
    il_drainer drainer;
    il_sentry sentry;
    il_capturer capturer;
    il_control *control;
    il_server *server;
} process;

/* A foreign or newer log should stop the start, not fail each request. */
static il_status check_stream_log(const il_snapshot *files, il_error *err) {
    il_stream_log *log = NULL;
    if (files->project->streams.count)
        IL_TRY(il_stream_log_open(files->config, IL_READ_WRITE, &log, err));
    il_stream_log_close(log);
    return IL_OK;
}

/* What the last writer left running goes back to the queue if it came from there, or has failed. */
static il_status recover_runs(process *parts, il_error *err) {
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(&parts->daemon, &state, err));
    il_status status = il_queue_recover(state, err);
    if (status == IL_OK && il_state_is_under_lock(state)) status = il_runs_abandon(state, err);
    parts->runner.recovered = status == IL_OK;
    return il_daemon_return_state(&parts->daemon, status);
}

static il_status open_project(process *parts, il_error *err) {
    il_daemon *daemon = &parts->daemon;
    const il_host *host = &daemon->options.workspace->host;
    IL_TRY(il_snapshot_open(host->root, daemon->options.environment, daemon->options.vars,
                            &daemon->opened, err));
    IL_TRY(il_workspace_hold(daemon->options.workspace, daemon->opened->config, err));
    IL_TRY(recover_runs(parts, err));
    IL_TRY(il_daemon_reload_keys(daemon, err));
    if (daemon->options.front_end)
        IL_TRY(daemon->options.front_end->open(daemon, &parts->server, err));
    IL_TRY(il_snapshot_load_project(daemon->opened, host, err));
    IL_TRY(check_stream_log(daemon->opened, err));
    IL_TRY(il_daemon_republish(daemon, daemon->opened, err));
    return il_control_open(daemon, &parts->control, err);
}

static void *await_stop(void *argument) {
    process *parts = argument;
    il_daemon *daemon = &parts->daemon;
    while (!il_cancelled(daemon->options.stop) && !daemon->draining) il_sleep(POLL);
    if (!atomic_exchange(&daemon->draining, true)) il_daemon_notice(daemon, "Stopping.");
    il_control_stop_listening(parts->control);
    il_jobs_drain(daemon, il_monotonic() + IL_DRAIN_TIME);
    return NULL;
}

static il_status work_once(process *parts, il_error *err) {
    il_daemon *daemon = &parts->daemon;
    il_runner_step(&parts->runner);
    while (il_capturer_step(&parts->capturer) == 0) il_drainer_step(&parts->drainer);
    il_drainer_step(&parts->drainer);
    il_scheduler_step(&parts->scheduler);
    il_sentry_step(&parts->sentry);
    while (il_runner_step(&parts->runner) == 0) continue;
    daemon->draining = true;
    IL_TRY(il_cancel_check(daemon->options.stop, err));
    if (!parts->runner.failures && !il_troubles_any(daemon)) return IL_OK;
    return il_fail(err, IL_EENGINE, "not all of the work that was due succeeded");
}

static void work_until_stopped(process *parts) {
    il_daemon *daemon = &parts->daemon;
    il_worker_start(&daemon->runner);
    il_worker_start(&daemon->scheduler);
    il_worker_start(&daemon->drainer);
    il_worker_start(&daemon->sentry);
    il_worker_start(&daemon->capturer);
    for (int64_t waited = 0; waited < HEAD_START && !daemon->ready; waited += POLL) il_sleep(POLL);
    if (parts->server)
        daemon->options.front_end->run(parts->server);
    else
        il_daemon_notice(daemon, "Running the schedules of %s. Press Ctrl-C to stop.",
                         daemon->options.environment);
}

static il_status work(process *parts, il_error *err) {
    il_daemon *daemon = &parts->daemon;
    pthread_t watcher;
    il_thread_start(&watcher, await_stop, parts);
    il_status status = IL_OK;
    if (daemon->options.once)
        status = work_once(parts, err);
    else
        work_until_stopped(parts);
    pthread_join(watcher, NULL);
    il_worker_stop(&daemon->runner);
    il_worker_stop(&daemon->scheduler);
    il_worker_stop(&daemon->sentry);
    il_worker_stop(&daemon->capturer);
    il_worker_stop(&daemon->drainer);
    if (!daemon->options.once) il_drainer_step(&parts->drainer);
    il_runner_settle(&parts->runner);
    return status;
}

static void close_all(process *parts) {
    il_daemon *daemon = &parts->daemon;
    il_control_close(parts->control);
    if (parts->server) daemon->options.front_end->close(parts->server);
    il_scheduler_clear(&parts->scheduler);
    il_drainer_clear(&parts->drainer);
    il_capturer_clear(&parts->capturer);
    il_troubles_free(daemon);
    il_state_close(daemon->state);
    il_workspace_release(daemon->options.workspace);
    il_snapshot_release(daemon->published);
    il_snapshot_release(daemon->opened);
    il_arena_free(daemon->keys_arena);
    il_journal_free(daemon->journal);
}

il_status il_daemon_run(const il_daemon_options *options, il_error *err) {
    process parts = {.daemon = {.options = *options,
                                .journal = il_journal_new(),
                                .started_at = il_now(),
                                .state_mutex = PTHREAD_MUTEX_INITIALIZER,
                                .mutex = PTHREAD_MUTEX_INITIALIZER,
                                .jobs_changed = PTHREAD_COND_INITIALIZER}};
    il_daemon *daemon = &parts.daemon;
    parts.runner.daemon = parts.scheduler.daemon = parts.drainer.daemon = daemon;
    parts.sentry.daemon = parts.capturer.daemon = daemon;
    il_worker_init(&daemon->runner, il_runner_step, &parts.runner);
    il_worker_init(&daemon->scheduler, il_scheduler_step, &parts.scheduler);
    il_worker_init(&daemon->drainer, il_drainer_step, &parts.drainer);
    il_worker_init(&daemon->sentry, il_sentry_step, &parts.sentry);
    il_worker_init(&daemon->capturer, il_capturer_step, &parts.capturer);
    il_status status = open_project(&parts, err);
    if (daemon->opened) il_trouble_note_start(daemon, status);
    if (status == IL_OK) status = work(&parts, err);
    /* In a container, the sender ends with this process. */
    if (daemon->opened) il_troubles_resend(daemon, true);
    if (status != IL_OK && daemon->opened) il_redact_error(daemon->opened->config, err);
    close_all(&parts);
    return status;
}
