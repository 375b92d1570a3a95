/* Carries out the start-up apply and the queued runs. */
#include <inttypes.h>

#include "base/clock.h"
#include "daemon/duties.h"
#include "daemon/job.h"
#include "exec/replica.h"

static const int64_t RETRY_DELAYS[] = {2 * IL_SECOND, 10 * IL_SECOND};

static void log_warning(void *context, const il_value *event) {
    const il_daemon *daemon = context;
    if (il_equal(il_get_string(event, "type"), "warning")) il_emit(&daemon->options.log, event);
}

static void announce_apply(il_daemon *daemon, const il_value *result) {
    const bool is_held = il_equal(il_get_string(result, "status"), "held");
    if (is_held) daemon->unapplied = "held";
    if (is_held)
        il_daemon_notice(daemon,
                         "The files are not applied at start-up, because %s. The daemon waits for "
                         "an edit or an explicit `interlace apply`.",
                         il_get_string(result, "reason"));
    else
        il_daemon_notice(
            daemon, "Applied to %s: %s built.", daemon->options.environment,
            il_counted(result->arena, (int64_t)il_size(il_get(result, "built")), "model"));
}

static void apply_at_start(il_runner *runner, il_arena *arena) {
    il_daemon *daemon = runner->daemon;
    il_value *request = il_object(arena);
    il_put_string(request, "environment", daemon->options.environment);
    il_put_string(request, "wait", IL_FOREVER);
    il_job job = {.call = {.arena = arena,
                           .request = request,
                           .events = {log_warning, daemon},
                           .is_start_up = true},
                  .from_disk = true};
    il_error err = {0};
    if (il_job_perform(daemon, &job, il_operation_find("apply"), &err) == IL_OK) {
        announce_apply(daemon, job.call.result);
        return;
    }
    daemon->unapplied =
        il_equal(il_get_string(job.call.result, "status"), "refused") ? "refused" : "failed";
    runner->failures++;
    il_daemon_report(daemon, &err);
    il_daemon_notice(daemon,
                     "The apply at start-up published nothing. What %s had is still served.",
                     daemon->options.environment);
}

/* A failed check or a wrong definition would fail again. */
static bool may_pass(il_status status) {
    return status == IL_EENGINE || status == IL_EPYTHON || status == IL_EIO ||
           status == IL_ESTATE || status == IL_EBUSY;
}

static il_status conclude(il_runner *runner, il_arena *arena, il_queued_run *run, bool may_repeat,
                          il_error *failure, il_error *err) {
    il_daemon *daemon = runner->daemon;
    bool shut_down = failure->status == IL_ECANCELLED && daemon->draining;
    bool retries =
        may_repeat && may_pass(failure->status) && run->failures < (int64_t)IL_COUNT(RETRY_DELAYS);
    int64_t delay = retries ? RETRY_DELAYS[run->failures++] : 0;
    il_state *state = NULL;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(
        daemon, shut_down || retries
                    ? il_queue_put_back(state, arena, run, failure, il_now() + delay, err)
                    : il_queue_settle(state, arena, run, failure->status ? failure : NULL, err)));
    if (failure->status == IL_OK) {
        /* A stream can ask for several runs a second. */
        if (!il_equal(run->trigger, "stream"))
            il_daemon_notice(daemon, "Run %" PRId64 " (%s) succeeded.", run->id, run->trigger);
        return IL_OK;
    }
    const char *outcome = failure->status == IL_ECANCELLED ? "was cancelled" : "failed";
    if (shut_down) outcome = "was interrupted, and stays in the queue";
    if (retries)
        outcome = il_format(arena, "failed, and will be tried again in %s",
                            il_duration_format(arena, delay));
    il_daemon_notice(daemon, "Run %" PRId64 " (%s) %s.", run->id, run->trigger, outcome);
    if (failure->status == IL_ECANCELLED) return IL_OK;
    runner->failures++;
    il_daemon_report(daemon, failure);
    return IL_OK;
}

/* The job has its turn, so a run is taken as late as it can be, and others can still join it. */
static il_status run_next(il_runner *runner, il_job *job, il_error *err) {
    il_daemon *daemon = runner->daemon;
    il_arena *arena = job->call.arena;
    il_state *state = NULL;
    il_queued_run run;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    IL_TRY(il_daemon_return_state(daemon, il_queue_take(state, arena, &run, err)));
    if (!run.id) return IL_OK;
    il_value *request = il_value_copy(arena, run.request);
    il_put_string(request, "environment", run.environment);
    il_put_bool(request, "published_only", true);
    il_put_string(request, "wait", IL_FOREVER);
    job->call.request = request;
    job->call.run = run.id;
    il_error failure = {0};
    daemon->run_began = il_monotonic();
    il_job_call(job, il_operation_find(run.command), &failure);
    daemon->run_began = 0;
    /* One that kept going has made its deliveries for good. */
    const il_value *result = job->call.result;
    const bool has_published = failure.status == IL_OK || il_get_int(result, "promoted", 0);
    const bool may_repeat = !has_published || !il_size(il_get(result, "delivered"));
    if (!il_equal(run.trigger, "stream")) il_worker_wake(&daemon->sentry);
    runner->owes_replicas = has_published && il_equal(run.environment, IL_PRODUCTION);
    il_status status = conclude(runner, arena, &run, may_repeat, &failure, err);
    il_error_clear(&failure);
    return status;
}

static il_status work(il_runner *runner, il_arena *arena, int64_t *pause, il_error *err) {
    il_daemon *daemon = runner->daemon;
    il_state *state = NULL;
    int64_t waiting = 0, first_due = 0;
    if (il_writers_share(daemon->opened->config)) {
        IL_TRY(il_runner_follow(runner, arena, err));
        if (*pause > IL_SECOND) *pause = IL_SECOND;
    }
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    il_status status = runner->recovered ? IL_OK : il_queue_recover(state, err);
    if (status == IL_OK) status = il_queue_peek(state, arena, &waiting, &first_due, err);
    IL_TRY(il_daemon_return_state(daemon, status));
    int64_t until_due = first_due - il_now();
    if (until_due > 0) {
        *pause = until_due < *pause ? until_due : *pause;
        return IL_OK;
    }
    il_job job = {.call = {.arena = arena}};
    status = il_job_enter(daemon, &job, true, err);
    if (status == IL_OK && !daemon->draining) status = run_next(runner, &job, err);
    il_job_leave(&job);
    if (status == IL_OK) *pause = 0;
    return status;
}

/* The state has the last time, so that restarts do not put it off. */
static il_status collect_garbage(il_runner *runner, il_arena *arena, int64_t *pause,
                                 il_error *err) {
    il_daemon *daemon = runner->daemon;
    const char *environment = daemon->options.environment;
    const int64_t every = daemon->options.gc_every;
    il_state *state = NULL;
    if (!runner->next_gc) {
        il_map marks;
        IL_TRY(il_daemon_borrow_state(daemon, &state, err));
        IL_TRY(il_daemon_return_state(
            daemon, il_trigger_marks_load(state, arena, environment, &marks, err)));
        const il_trigger_mark *last = il_map_get(&marks, "gc");
        runner->next_gc = last ? last->instant + every : il_now();
    }
    const int64_t left = runner->next_gc - il_now();
    if (left > 0 && left < *pause) *pause = left;
    if (left > 0) return IL_OK;
    runner->next_gc = il_now() + every;
    il_job job = {.call = {.arena = arena, .events = {log_warning, daemon}}};
    IL_TRY(il_job_perform(daemon, &job, il_operation_find("gc"), err));
    il_daemon_notice(
        daemon, "gc dropped %s.",
        il_counted(arena, (int64_t)il_size(il_get(job.call.result, "dropped")), "build"));
    if (every < *pause) *pause = every;
    IL_TRY(il_daemon_borrow_state(daemon, &state, err));
    return il_daemon_return_state(
        daemon, il_trigger_mark_store(state, environment, &(il_trigger_mark){"gc", il_now()}, err));
}

static il_status copy_replicas(il_call *call, il_error *err) {
    IL_TRY(il_call_state(call, err));
    il_replicas_refresh(call->warehouse);
    return IL_OK;
}

static bool has_replica(const il_config *config) {
    for (size_t i = 0; i < config->engines.count; i++)
        if (config->engines.items[i]->replica) return true;
    return false;
}

/* Copying gets a fifth of the time at most, so that a stream's many runs share one copy. */
void il_runner_settle(il_runner *runner) {
    static const il_option *const no_options[] = {NULL};
    static const il_operation copying = {
        .name = "replicate", .effect = IL_WRITES, .options = no_options, .run = copy_replicas};
    il_daemon *daemon = runner->daemon;
    const bool is_due = runner->owes_replicas && has_replica(daemon->opened->config);
    runner->owes_replicas = false;
    if (!is_due) return;
    const int64_t began = il_monotonic();
    il_job job = {.call = {.arena = il_arena_new(), .events = {log_warning, daemon}},
                  .outlasts_stop = true};
    il_error err = {0};
    if (il_job_perform(daemon, &job, &copying, &err) != IL_OK) il_daemon_report(daemon, &err);
    il_arena_free(job.call.arena);
    runner->next_copy = began + IL_SECOND + (5 * (il_monotonic() - began));
}

int64_t il_runner_step(void *context) {
    il_runner *runner = context;
    il_daemon *daemon = runner->daemon;
    int64_t pause = daemon->options.interval;
    if (daemon->draining) return pause;
    il_arena *arena = il_arena_new();
    if (daemon->ready) {
        il_error err = {0};
        /* If the state fails while a run is taken, that run has to be put back as after a crash. */
        runner->recovered = work(runner, arena, &pause, &err) == IL_OK;
        if (!runner->recovered && !daemon->draining) il_daemon_report(daemon, &err);
        il_error_clear(&err);
        if (daemon->options.gc_every && !daemon->draining &&
            collect_garbage(runner, arena, &pause, &err) != IL_OK)
            il_daemon_report(daemon, &err);
        const int64_t until_copy = runner->next_copy - il_monotonic();
        if (until_copy <= 0) il_runner_settle(runner);
        if (runner->owes_replicas && until_copy < pause) pause = until_copy;
    } else {
        if (daemon->options.applies) apply_at_start(runner, arena);
        daemon->ready = true;
        il_worker_wake(&daemon->scheduler);
        il_worker_wake(&daemon->sentry);
        pause = 0;
    }
    il_arena_free(arena);
    return pause;
}
