/* One call of an operation, and what it opens on demand. */
#ifndef IL_OPS_CALL_H
#define IL_OPS_CALL_H

#include "exec/warehouse.h"
#include "project/project.h"

#define IL_FOREVER "forever" /* as a request's "wait" */

/* Takes an operation's rows as Arrow. It releases the stream before it returns. */
typedef struct il_row_sink {
    il_status (*take)(void *context, struct ArrowArrayStream *rows, il_error *err);
    void *context;
} il_row_sink;

typedef struct il_call {
    il_arena *arena;
    const il_host *host;
    const il_value *request;
    const il_cancel *cancel;
    il_events events;
    /* Asks a person whether to go on past the gate with this plan. NULL when nobody can answer. */
    bool (*confirm)(void *context, const il_value *plan);
    void *confirm_context;
    il_row_sink rows; /* if set, the rows go here and not into the result */
    /* If set, rows go here as they are read, in parts that each have the fields of the result. It
     * returns whether it wants more. The result then has no rows, unless a daemon is too old. */
    bool (*take_part)(void *context, const il_value *part);
    void *part_context;
    /* Called when no daemon takes a call that needs more than the state. May be NULL. */
    void (*before_own_work)(void);

    /* A daemon lends these, and keeps them. Otherwise the functions below fill them. */
    const il_config *config;
    const il_project *project;
    il_engines *engines;
    struct il_lock *lock; /* the writer's; not lent where writers share the project */
    bool confined; /* the caller came over HTTP or MCP, and its SQL may read only the warehouse */
    bool is_start_up; /* the apply with which a daemon starts, which nobody asked for */
    const atomic_bool *daemon_stops; /* or NULL; once set, it is not a person who cancels */
    int64_t daemons_run;             /* the run that it had in hand as this call began, or 0 */
    int64_t run;                     /* the queued run that this call carries out, or 0 */

    const char *user; /* who asked, if that is not this process's user */

    il_value *result;
    bool gave_part; /* with rows, to `take_part` */

    /* What this call opened. */
    bool writes;
    bool has_notices;        /* see ops/alerts.h */
    const char *environment; /* whose configuration it reads */
    const char *writer; /* the environment that it locks, IL_SWEEPER, or NULL for the project */
    il_state *state;
    il_records *records;
    il_warehouse *warehouse; /* of a call that writes, once it has its state */
    il_engines *own_engines;
    struct il_lock *own_lock;
    pthread_t opener; /* see ops/head_start.h */
    bool has_opener;
} il_call;

/* Each fills the field of its name, once. */
il_status il_call_config(il_call *call, il_error *err);
il_status il_call_project(il_call *call, il_error *err); /* emits the project's warnings */
il_status il_call_engines(il_call *call, il_error *err); /* read-only unless the call writes */
/* In a call that writes, this takes the writer's lock and settles what a crash left open. */
il_status il_call_state(il_call *call, il_error *err);
/* Goes on as the writer of another environment, or as IL_SWEEPER, with its records read afresh.
 * Unless it `may_wait`, the request's "wait" does not count. */
il_status il_call_write_as(il_call *call, const char *writer, bool may_wait, il_error *err);
/* A state that can be written beside the lock's holder: for the queue and the keys. */
il_status il_call_edit_state(il_call *call, il_error *err);
il_status il_call_records(il_call *call, il_error *err);

/* The request's environment, production by default. It is empty if nothing was published to it. */
il_status il_call_environment(il_call *call, il_environment **environment, il_error *err);
/* The same under the request's `key`, but an empty one is an error. */
il_status il_call_existing_environment(il_call *call, const char *key, il_environment **environment,
                                       il_error *err);
il_status il_call_named_environment(il_call *call, const char *typed, il_environment **environment,
                                    il_error *err);
/* The default engine for NULL. Fails with the nearest name. */
il_status il_call_engine(il_call *call, const char *name, const il_engine_config **engine,
                         il_error *err);
/* The request's `select` and `exclude`, as a flag for each model. */
il_status il_call_selection(il_call *call, bool **selected, il_error *err);

/* For the record of runs: $INTERLACE_USER, or else the account's name. */
const char *il_current_user(il_arena *arena);

/* A call for one part of the work, which reads the state anew, under the lock and with the engines
 * and the project of the whole. */
il_call il_call_part(const il_call *whole, const il_value *request);

void il_call_warn(il_call *call, il_warnings warnings);
void il_call_close(il_call *call);

#endif
