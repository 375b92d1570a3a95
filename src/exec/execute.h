/* Carries out a plan: builds, checks, delivers, then publishes all or nothing. */
#ifndef IL_EXEC_EXECUTE_H
#define IL_EXEC_EXECUTE_H

#include <pthread.h>

#include "exec/warehouse.h"
#include "exec/write.h"
#include "plan/routes.h"

typedef enum il_outcome {
    IL_SKIPPED, /* never started: something that it needs failed */
    IL_SUCCEEDED,
    IL_FAILED,
    IL_INTERRUPTED,
} il_outcome;

/* Of a rebuilt model, whether the readers that would keep their tables see what they saw. */
typedef enum il_likeness {
    IL_NOT_COMPARED,
    IL_SAME_FOR_ALL,
    IL_DIFFERS_FOR_SOME,
    IL_DIFFERS_FOR_ALL,
} il_likeness;

/* A step being carried out. Only its worker may change it; others read it once it ends.
 */
typedef struct il_task {
    il_step *step;       /* as it turns out: its action, its build and its version */
    il_build *new_build; /* reserved before any work starts, or NULL */
    il_entry *new_entry; /* what the environment will have, or NULL if that stays */
    bool reports;        /* it was planned to do something */
    bool shares_build;   /* its published build's record also serves another entry */
    bool owes_late_checks;
    bool is_put_off;               /* it has turned into a delivery, which waits for its turn */
    bool unstored;                 /* the state does not have its build as it now is */
    il_revision revision;          /* without a version once it is stored, or if there is none */
    const char *verified_readings; /* the inputs on which `verify` has just found it right */

    il_outcome outcome;
    il_error error;
    bool timed_out;
    bool is_sound;             /* it has passed, and so has all that it is made from */
    int64_t started, duration; /* `started` counts from the run's start */
    bool wrote;
    il_row_counts rows;
    il_value *windows; /* the periods that an incremental model read, or NULL */
    il_value *checks;

    pthread_mutex_t transfer_lock;  /* for what follows, which its readers fill */
    il_likeness comparisons[2];     /* with production's rows, and with this environment's */
    bool files_are_sound;           /* see exec/csv_sources.h */
    IL_VEC(il_storage *) transfers; /* the copies of its rows that this run has used */
} il_task;

typedef struct il_execution {
    il_warehouse *warehouse;
    const il_host *host;
    /* The caller's stays as it is. The run goes on with a copy, whose steps its tasks own. */
    const il_plan *plan;
    const il_map *stream_versions;
    const char *command;
    int64_t run;
    int parallelism;
    bool forced;      /* the gate is open */
    bool keeps_going; /* what is sound is published, whatever else fails */

    il_task *tasks; /* by model index */
    const il_routes *routes;
    int64_t started;
    const il_environment *published; /* the environment afterwards */
    pthread_mutex_t lock;            /* for the warehouse, with its arena, state and records */
    bool has_workers;
    bool has_published; /* the sound tasks' work is what readers see */
} il_execution;

/* Fills `tasks` whatever happens. `err` gets the errors of the models that failed. */
il_status il_execute_plan(il_execution *execution, il_error *err);

const char *il_outcome_name(il_outcome outcome);
void il_put_row_counts(il_value *object, il_row_counts rows);

static inline bool il_task_has_rows(const il_task *task) {
    return task->wrote && task->step->model->materialise != IL_MATERIALISE_VIEW;
}

#endif
