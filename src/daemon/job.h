/* One call inside the daemon. Any number may read at once; those that write take turns in the order
 * of their arrival. */
#ifndef IL_DAEMON_JOB_H
#define IL_DAEMON_JOB_H

#include "daemon/daemon.h"

typedef struct il_job {
    il_cancel cancel;
    /* The caller gives arena and request, and may give events, confirm and run. */
    il_call call;
    /* Whether it sees the project as it is on the disk now, or as the daemon has published it. */
    bool from_disk;
    bool is_command;           /* forwarded from the command line */
    const il_value *variables; /* a command's, as il_config has them */
    bool outlasts_stop;        /* the daemon's end does not cancel it */

    il_daemon *daemon;
    int64_t id, arrived_at;
    const il_operation *operation; /* if it came through il_job_perform */
    il_events caller_events;
    bool writes;
    int64_t run; /* the one that it is carrying out */
    struct il_job *next;
} il_job;

il_status il_job_perform(il_daemon *daemon, il_job *job, const il_operation *operation,
                         il_error *err);

/* The three steps of il_job_perform. Leaving follows entering, also a failed one. */
il_status il_job_enter(il_daemon *daemon, il_job *job, bool writes, il_error *err);
il_status il_job_call(il_job *job, const il_operation *operation, il_error *err);
void il_job_leave(il_job *job);

/* The callers' writers that wait for their turn, first to last:
 * [{id, operation, environment, since}]. */
il_value *il_jobs_waiting(il_daemon *daemon, il_arena *arena);
/* Cancels one of those. Once it has had its turn, it is not found. */
il_status il_job_withdraw(il_daemon *daemon, int64_t id, il_error *err);

/* Gives the jobs until `deadline`, on the monotonic clock, then cancels them and waits. */
void il_jobs_drain(il_daemon *daemon, int64_t deadline);

#endif
