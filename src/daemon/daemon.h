/* The daemon: one process that holds the warehouse and lends it to calls. It holds the writer's
 * lock too, unless writers share the project.
 *
 * Its threads work on their own, so that none waits for another: the runner carries out queued
 * runs, the scheduler fires schedules, the drainer moves streams into the warehouse, the sentry
 * looks at files, tables and engines, and the capturer reads Postgres's changes. The HTTP server
 * and the control socket bring further calls. All functions here are safe across threads. */
#ifndef IL_DAEMON_DAEMON_H
#define IL_DAEMON_DAEMON_H

#include "base/clock.h"
#include "daemon/journal.h"
#include "daemon/snapshot.h"
#include "daemon/worker.h"
#include "state/api_keys.h"
#include "state/queue.h"
#include "workspace/workspace.h"

/* How long the work in hand may go on once the daemon is told to stop. */
#define IL_DRAIN_TIME (5 * IL_SECOND)

typedef struct il_daemon il_daemon;
typedef struct il_server il_server;

/* A front end that brings the daemon calls from the network. */
typedef struct il_front_end {
    /* Listens. Connections wait until `run`. A server that it sets is closed after a failure too.
     */
    il_status (*open)(il_daemon *daemon, il_server **server, il_error *err);
    /* Serves until the daemon is told to stop and the requests in hand are answered. */
    void (*run)(il_server *server);
    void (*close)(il_server *server);
} il_front_end;

typedef struct il_daemon_options {
    il_workspace *workspace; /* the daemon holds it while it runs */
    const il_cancel *stop;
    /* Takes warnings, {type: notice, message} and {type: failure, error}, from any thread. */
    il_events log;
    const char *environment;
    il_strings vars;
    bool applies, fires_schedules;
    bool once;        /* do what is due, and return */
    int64_t interval; /* the longest sleep of the scheduler and the runner */
    int64_t gc_every; /* or 0 */

    const il_front_end *front_end; /* or NULL; the rest is for it */
    const char *address;
    int port;
    bool allows_open;
    int64_t largest_backlog, query_time;
} il_daemon_options;

/* Returns once `stop` is set and the work in hand is drained. */
il_status il_daemon_run(const il_daemon_options *options, il_error *err);

typedef enum il_run_outcome { IL_RUN_SUCCEEDED, IL_RUN_FAILED, IL_RUN_CANCELLED } il_run_outcome;

struct il_daemon {
    il_daemon_options options;
    il_snapshot *opened; /* the configuration with which the workspace is held */
    il_journal *journal;
    il_worker runner, scheduler, drainer, sentry, capturer;
    int64_t started_at;
    atomic_bool ready; /* the start-up apply has ended */
    _Atomic(const char *)
        unapplied; /* it was "refused", "held" or "failed", and none has followed */
    atomic_int_least64_t run_began; /* of the queued run in hand, on the monotonic clock; or 0 */
    atomic_bool draining;           /* no further run starts */
    atomic_int_least64_t runs[IL_RUN_CANCELLED + 1], flush_failures;

    pthread_mutex_t state_mutex;
    il_state *state;

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t jobs_changed;
    il_snapshot *published;
    struct il_job *jobs; /* in the order of their arrival */
    int64_t last_job, cancelled_run;
    bool interrupting; /* every job is cancelled, new ones too */
    il_arena *keys_arena;
    il_api_keys keys;
    struct il_trouble *troubles;
};

/* The caller releases it. */
il_snapshot *il_daemon_snapshot(il_daemon *daemon);
/* Reads the published definitions again, over `files` or else the files that it has. */
il_status il_daemon_republish(il_daemon *daemon, il_snapshot *files, il_error *err);

/* Lends the daemon's connection to the state, for a moment. After a failure it connects afresh. */
il_status il_daemon_borrow_state(il_daemon *daemon, il_state **state, il_error *err);
il_status il_daemon_return_state(il_daemon *daemon, il_status status);

il_status il_daemon_reload_keys(il_daemon *daemon, il_error *err);
/* Whether there are keys at all, and the scopes of the one with this digest: 0 if none has it. */
bool il_daemon_find_key(il_daemon *daemon, const char *digest, unsigned *scopes);

il_status il_daemon_enqueue(il_daemon *daemon, il_arena *arena, il_models models,
                            const char *trigger, const il_trigger_mark *mark, il_error *err);
void il_daemon_announce_queued(il_daemon *daemon, int64_t run, const char *trigger);

/* Adds an event to the journal, with secrets masked. */
void il_daemon_record(il_daemon *daemon, const il_value *event);
void il_daemon_notice(il_daemon *daemon, const char *format, ...) IL_PRINTF(2, 3);
/* Logs a failure that has no caller to go to, and clears it. */
void il_daemon_report(il_daemon *daemon, il_error *failure);

#endif
