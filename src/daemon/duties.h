/* The steps of the daemon's threads. Each context starts zeroed but for its daemon. */
#ifndef IL_DAEMON_DUTIES_H
#define IL_DAEMON_DUTIES_H

#include "daemon/daemon.h"
#include "ops/triggers.h"
#include "state/stream_log.h"

typedef struct il_runner {
    il_daemon *daemon;
    int64_t failures;
    bool recovered;
    bool owes_replicas; /* a run has succeeded since they were copied, and none has failed since */
    int64_t next_copy;  /* on the monotonic clock */
    int64_t next_gc;    /* 0 until the state has been asked */
    int64_t followed;   /* the last deployment that it has looked at */
} il_runner;

/* The start-up apply, and then one queued run at a time. Returns 0 after either. */
int64_t il_runner_step(void *context);
/* Where writers share the project: takes up what another checkout has deployed. */
il_status il_runner_follow(il_runner *runner, il_arena *arena, il_error *err);
/* Copies the replicas now, if a run has left them behind. */
void il_runner_settle(il_runner *runner);

typedef struct il_scheduler {
    il_daemon *daemon;
    il_snapshot *snapshot; /* that the timers were made for */
    il_arena *arena;
    il_timers timers;
} il_scheduler;

int64_t il_scheduler_step(void *context);
void il_scheduler_clear(il_scheduler *scheduler);

typedef struct il_drainer {
    il_daemon *daemon;
    il_stream_log *log;
    il_snapshot *snapshot; /* that `streams` was made for */
    il_arena *arena;
    IL_VEC(struct il_watched_stream *) streams;
} il_drainer;

/* Flushes each stream that has new events, and enqueues its readers. */
int64_t il_drainer_step(void *context);
void il_drainer_clear(il_drainer *drainer);

typedef struct il_sentry {
    il_daemon *daemon;
    int64_t next_ages, next_resending; /* on the monotonic clock */
} il_sentry;

/* Tries the state and the engines, fires the schedules that wait for a condition, and evaluates
 * the `freshness` checks. */
int64_t il_sentry_step(void *context);

typedef struct il_capturer {
    il_daemon *daemon;
    il_stream_log *log;
    il_snapshot *snapshot; /* that `captures` was made for */
    il_arena *arena;
    IL_VEC(struct il_capture_task *) captures;
} il_capturer;

/* Copies the changes that each slot of `cdc` has into its stream. */
int64_t il_capturer_step(void *context);
void il_capturer_clear(il_capturer *capturer);

#endif
