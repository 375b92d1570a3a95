#include "daemon/job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/hash.h"
#include "exec/redact.h"
#include "project/environments.h"

static const int64_t CANCEL_POLL = IL_SECOND / 20, QUIET_WAIT = 2 * IL_SECOND;

static il_job *first_writer(const il_daemon *daemon) {
    il_job *job = daemon->jobs;
    while (job && !job->writes) job = job->next;
    return job;
}

/* With the mutex held, as for the next two. The daemon's own work is nobody's to withdraw. */
static bool is_waiting_caller(const il_daemon *daemon, const il_job *job) {
    return job->writes && job->operation && (job->is_command || job->call.confined) &&
           job != first_writer(daemon) && !il_cancelled(&job->cancel);
}

static void announce_waiting(il_daemon *daemon, const il_job *job) {
    pthread_mutex_unlock(&daemon->mutex);
    il_daemon_record(daemon, il_event_new(job->call.arena, "waiting_changed"));
    pthread_mutex_lock(&daemon->mutex);
}

static void await_turn(il_daemon *daemon, il_job *job) {
    const bool is_listed = is_waiting_caller(daemon, job);
    /* A caller over HTTP would only be told once the wait is over. */
    int64_t explain_at = job->call.confined ? INT64_MAX : il_monotonic() + QUIET_WAIT;
    if (is_listed) announce_waiting(daemon, job);
    while (first_writer(daemon) != job && !il_cancelled(&job->cancel)) {
        il_condition_wait(&daemon->jobs_changed, &daemon->mutex, CANCEL_POLL);
        if (il_monotonic() < explain_at) continue;
        explain_at = INT64_MAX;
        pthread_mutex_unlock(&daemon->mutex);
        il_warn(&job->call.events, "waiting for the daemon's current run to end; "
                                   "`interlace runs` shows it, and `interlace cancel` stops it");
        pthread_mutex_lock(&daemon->mutex);
    }
    if (is_listed) announce_waiting(daemon, job);
}

il_value *il_jobs_waiting(il_daemon *daemon, il_arena *arena) {
    il_value *list = il_list(arena);
    pthread_mutex_lock(&daemon->mutex);
    for (const il_job *job = daemon->jobs; job; job = job->next) {
        if (!is_waiting_caller(daemon, job)) continue;
        il_value *entry = il_add_object(list);
        il_put_int(entry, "id", job->id);
        il_put_string(entry, "operation", job->operation->name);
        il_put_string(entry, "environment",
                      il_operation_environment(job->operation, job->call.request));
        il_put_string(entry, "since", il_time_format(arena, job->arrived_at));
    }
    pthread_mutex_unlock(&daemon->mutex);
    return list;
}

il_status il_job_withdraw(il_daemon *daemon, int64_t id, il_error *err) {
    pthread_mutex_lock(&daemon->mutex);
    il_job *job = daemon->jobs;
    while (job && !(job->id == id && is_waiting_caller(daemon, job))) job = job->next;
    if (job) il_cancel_request(&job->cancel);
    pthread_mutex_unlock(&daemon->mutex);
    if (job) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "call %" PRId64 " is not waiting", id);
    return il_hint(err, "it may have begun; a run is cancelled by its own id");
}

il_status il_job_enter(il_daemon *daemon, il_job *job, bool writes, il_error *err) {
    job->daemon = daemon;
    job->writes = writes;
    pthread_mutex_lock(&daemon->mutex);
    job->id = ++daemon->last_job;
    job->arrived_at = il_now();
    il_job **end = &daemon->jobs;
    while (*end) end = &(*end)->next;
    *end = job;
    if (daemon->interrupting && !job->outlasts_stop) il_cancel_request(&job->cancel);
    if (writes) await_turn(daemon, job);
    pthread_mutex_unlock(&daemon->mutex);
    return il_cancel_check(&job->cancel, err);
}

void il_job_leave(il_job *job) {
    il_daemon *daemon = job->daemon;
    pthread_mutex_lock(&daemon->mutex);
    il_job **place = &daemon->jobs;
    while (*place != job) place = &(*place)->next;
    *place = job->next;
    pthread_cond_broadcast(&daemon->jobs_changed);
    pthread_mutex_unlock(&daemon->mutex);
}

void il_jobs_drain(il_daemon *daemon, int64_t deadline) {
    pthread_mutex_lock(&daemon->mutex);
    while (daemon->jobs && il_monotonic() < deadline)
        il_condition_wait(&daemon->jobs_changed, &daemon->mutex, CANCEL_POLL);
    daemon->interrupting = true;
    for (il_job *job = daemon->jobs; job; job = job->next)
        if (!job->outlasts_stop) il_cancel_request(&job->cancel);
    while (daemon->jobs) pthread_cond_wait(&daemon->jobs_changed, &daemon->mutex);
    pthread_mutex_unlock(&daemon->mutex);
}

/* A run can be cancelled just before its job learns of it, so both sides look. */
static void match_cancellation(il_daemon *daemon, int64_t *field, int64_t run) {
    pthread_mutex_lock(&daemon->mutex);
    *field = run;
    il_job *writer = first_writer(daemon);
    if (writer && writer->run == run && daemon->cancelled_run == run)
        il_cancel_request(&writer->cancel);
    pthread_mutex_unlock(&daemon->mutex);
}

static int64_t run_in_hand(il_daemon *daemon) {
    pthread_mutex_lock(&daemon->mutex);
    const il_job *writer = first_writer(daemon);
    const int64_t run = writer ? writer->run : 0;
    pthread_mutex_unlock(&daemon->mutex);
    return run;
}

/* A warning can come before its run has an id, so both name the call. */
static void record(const il_job *job, const il_value *event) {
    const char *type = il_get_string(event, "type");
    il_arena *arena = il_arena_new();
    il_value *entry = il_value_copy(arena, event);
    if (il_equal(type, "warning") || il_equal(type, "run_started"))
        il_put_int(entry, "call", job->id);
    if (il_equal(type, "warning") && job->run) il_put_int(entry, "run", job->run);
    il_daemon_record(job->daemon, entry);
    il_arena_free(arena);
}

static void observe(void *context, const il_value *event) {
    il_job *job = context;
    const char *type = il_get_string(event, "type"), *status = il_get_string(event, "status");
    if (il_equal(type, "run_started"))
        match_cancellation(job->daemon, &job->run, il_get_int(event, "run", -1));
    if (il_equal(type, "run_finished")) {
        il_run_outcome outcome = il_equal(status, "cancelled") ? IL_RUN_CANCELLED : IL_RUN_FAILED;
        job->daemon->runs[il_equal(status, "succeeded") ? IL_RUN_SUCCEEDED : outcome]++;
    }
    if (job->writes) record(job, event);
    il_emit(&job->caller_events, event);
}

static bool is_own_environment(const il_job *job) {
    const char *environment = il_get_string(job->call.request, "environment");
    return il_equal_nocase(environment ? environment : IL_PRODUCTION,
                           job->daemon->options.environment);
}

/* The API's add to the daemon's. A command has only its own, so `apply` does what `plan` showed. */
static il_strings variables_of(const il_job *job) {
    il_arena *arena = job->call.arena;
    const il_strings own = il_get_strings(arena, job->call.request, "var");
    if (job->is_command) return own;
    const il_strings inherited = job->daemon->options.vars;
    il_strings all = {0};
    for (size_t i = 0; i < inherited.count; i++) IL_PUSH(arena, all, inherited.items[i]);
    for (size_t i = 0; i < own.count; i++) IL_PUSH(arena, all, own.items[i]);
    return all;
}

/* The work happens under the daemon's environment, which must not pass for the caller's. */
static il_status compare_variables(const il_job *job, const il_config *config, il_error *err) {
    for (size_t i = 0; i < il_size(job->variables); i++) {
        const il_member *theirs = &job->variables->members.items[i];
        const char *ours = il_get_string(config->variables, theirs->key),
                   *value = getenv(theirs->key);
        if (!ours && value) ours = il_digest(job->call.arena, value);
        if (il_equal(ours, il_text(theirs->value))) continue;
        if (!job->writes) {
            il_warn(&job->call.events,
                    "the running daemon answers, with its own value of the variable %s",
                    theirs->key);
            continue;
        }
        il_error_set(
            err, IL_EREFUSED, (il_location){0},
            "the running daemon would do this, and does not have your value of the variable %s",
            theirs->key);
        return il_hint(err,
                       "unset it here, restart the daemon with it, or pass the value with --var");
    }
    return IL_OK;
}

/* A process has one set of attached databases, and its Python models one set of connections. */
static il_status refuse_other_places(const il_job *job, const il_config *config,
                                     const char *environment, il_error *err) {
    static const char *const keys[] = {"attach", "connections"};
    const char *own = job->daemon->options.environment;
    for (size_t i = 0; i < IL_COUNT(keys); i++) {
        if (!il_environments_differ(config, keys[i], own, environment)) continue;
        il_error_set(err, IL_EREFUSED, (il_location){.file = IL_CONFIG_FILE},
                     "%s has its own \"%s\", and the running daemon has that of %s", environment,
                     keys[i], own);
        return il_hint(err, "stop the daemon while you work in %s", environment);
    }
    return IL_OK;
}

/* An operation that is about no environment in particular has the daemon's. */
static const char *environment_of(const il_job *job, const il_operation *operation) {
    const bool names_one =
        operation->environment_in || il_operation_takes(operation, &il_option_environment);
    return names_one ? il_operation_environment(operation, job->call.request)
                     : job->daemon->options.environment;
}

/* Other operations load the project themselves, if they need it. A deployment's is kept. */
static il_status read_disk(il_job *job, const il_operation *operation, il_snapshot **snapshot,
                           il_error *err) {
    il_daemon *daemon = job->daemon;
    const char *environment = environment_of(job, operation);
    IL_TRY(il_snapshot_open(daemon->opened->config->root, environment, variables_of(job), snapshot,
                            err));
    IL_TRY(refuse_other_places(job, (*snapshot)->config, environment, err));
    IL_TRY(compare_variables(job, (*snapshot)->config, err));
    if (operation->effect != IL_READS_STATE)
        IL_TRY(il_snapshot_check_databases(*snapshot, daemon->opened->config, err));
    if (operation->aftermath != IL_AFTER_DEPLOYMENT) return IL_OK;
    if (il_snapshot_load_project(*snapshot, &daemon->options.workspace->host, err) == IL_OK)
        return IL_OK;
    il_redact_error((*snapshot)->config, err);
    return err->status;
}

/* The files that a sandbox's Python functions are in, or NULL if they do not load. */
static il_snapshot *loaded_files(il_job *job, const il_operation *operation) {
    il_snapshot *files = NULL;
    il_error err = {0};
    if (read_disk(job, operation, &files, &err) != IL_OK ||
        (!files->project &&
         il_snapshot_load_project(files, &job->daemon->options.workspace->host, &err) != IL_OK)) {
        il_snapshot_release(files);
        files = NULL;
    }
    il_error_clear(&err);
    return files;
}

/* The daemon keeps only its own environment's definitions, so another's are read for each call.
 * If they do not fit the files, the operation has the daemon's and says what it lacks. */
static il_snapshot *published_for(il_job *job, const il_operation *operation) {
    il_daemon *daemon = job->daemon;
    il_snapshot *own = il_daemon_snapshot(daemon), *other = NULL;
    if (!il_operation_takes(operation, &il_option_environment) || is_own_environment(job))
        return own;
    /* A query goes by the environment's views, and would only be slowed. */
    if (il_equal(operation->name, "query")) return own;
    il_snapshot *files =
        job->writes || operation->stores_findings ? loaded_files(job, operation) : NULL;
    const char *name = il_lower(job->call.arena, environment_of(job, operation));
    il_state *state = NULL;
    il_error err = {0};
    if (il_daemon_borrow_state(daemon, &state, &err) == IL_OK) {
        il_snapshot_publish(files ? files : own->files, own, state, name, &other, &err);
        il_daemon_return_state(daemon, err.status == IL_ESTATE ? IL_ESTATE : IL_OK);
    }
    il_error_clear(&err);
    il_snapshot_release(files);
    if (other) il_snapshot_release(own);
    return other ? other : own;
}

/* Brings the daemon up to date with what an operation has changed. */
static il_status follow_up(il_job *job, const il_operation *operation, il_snapshot *snapshot,
                           il_error *err) {
    il_daemon *daemon = job->daemon;
    const il_value *result = job->call.result;
    int64_t run = il_get_int(result, "id", -1);
    if (operation->aftermath == IL_AFTER_KEYS_CHANGED) return il_daemon_reload_keys(daemon, err);
    if (operation->aftermath == IL_AFTER_RUN_CANCELLED)
        match_cancellation(daemon, &daemon->cancelled_run, run);
    if (operation->aftermath == IL_AFTER_RUN_QUEUED && il_get_int(result, "enqueued", 0))
        il_daemon_announce_queued(daemon, run,
                                  il_equal(operation->name, "hook") ? "webhook" : "api");
    if (!job->writes || job->call.run) return IL_OK;
    bool new_files =
        operation->aftermath == IL_AFTER_DEPLOYMENT && is_own_environment(job) && !snapshot->files;
    /* An apply of all the files leaves nothing of what the one at the start did not do. */
    const il_value *request = job->call.request;
    if (new_files && !il_get_bool(request, "published_only") &&
        !il_get_strings(job->call.arena, request, "select").count &&
        !il_get_strings(job->call.arena, request, "exclude").count)
        daemon->unapplied = NULL;
    return il_daemon_republish(daemon, new_files ? snapshot : NULL, err);
}

il_status il_job_call(il_job *job, const il_operation *operation, il_error *err) {
    il_daemon *daemon = job->daemon;
    il_call *call = &job->call;
    /* Keys and cancellation must work even while the files are broken. */
    bool from_disk = job->from_disk && operation->effect != IL_EDITS_STATE;
    il_snapshot *snapshot = from_disk ? NULL : published_for(job, operation);
    il_status status = from_disk ? read_disk(job, operation, &snapshot, err) : IL_OK;
    if (!from_disk && operation->effect != IL_READS_STATE)
        status = refuse_other_places(job, snapshot->config, environment_of(job, operation), err);
    if (status == IL_OK) {
        if (call->run) match_cancellation(daemon, &job->run, call->run);
        job->caller_events = call->events;
        call->events = (il_events){observe, job};
        call->cancel = &job->cancel;
        call->config = snapshot->config;
        call->project = snapshot->project;
        call->daemons_run = run_in_hand(daemon);
        call->daemon_stops = &daemon->draining;
        status = il_workspace_perform(daemon->options.workspace, operation, call, err);
    }
    if (status == IL_OK) status = follow_up(job, operation, snapshot, err);
    call->result = il_value_copy(call->arena, call->result); /* it may point into the snapshot */
    il_snapshot_release(snapshot);
    return status;
}

/* A run has events of its own, and the daemon's chores are no operations that a client knows. */
static void announce_change(const il_job *job, const il_operation *operation) {
    if (!(job->writes || operation->stores_findings) || job->run ||
        operation != il_operation_find(operation->name))
        return;
    il_value *event = il_event_new(job->call.arena, "state_changed");
    il_put_string(event, "operation", operation->name);
    il_daemon_record(job->daemon, event);
}

il_status il_job_perform(il_daemon *daemon, il_job *job, const il_operation *operation,
                         il_error *err) {
    const bool writes = il_operation_writes(operation, job->call.request);
    job->operation = operation;
    il_status status = il_job_enter(daemon, job, writes, err);
    if (status == IL_OK) {
        status = il_job_call(job, operation, err);
        announce_change(job, operation);
    }
    il_job_leave(job);
    return status;
}
