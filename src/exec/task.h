/* What the parts of the executor share. Private to src/exec. */
#ifndef IL_EXEC_TASK_H
#define IL_EXEC_TASK_H

#include "exec/checks.h"
#include "exec/execute.h"
#include "exec/refused.h"
#include "plan/readings.h"

/* What exec/late.h learns before a write. */
typedef struct il_late_findings {
    il_build earlier;   /* whose rows the new ones follow on, as it was; zeroed for none */
    const char *parent; /* the version of those rows */
    il_readings now;
    il_lateness windows;    /* of an incremental model */
    il_lateness *passed_on; /* of a replaced table, for each probe; NULL if nothing is known */
} il_late_findings;

/* What a worker keeps from one task to the next. */
typedef struct il_hands {
    il_connection **connections; /* by engine index */
    il_cancel cancel;            /* the run's, or the end of the task's timeout */
} il_hands;

/* The windows that a write in batches is at. */
typedef struct il_batch {
    bool has_start, is_early; /* it is not the first; it is not the last */
    int64_t start, end;
    il_periods read; /* by all so far */
} il_batch;

/* One worker's hold on one task. */
typedef struct il_work {
    il_execution *execution;
    il_connection **connections; /* the worker's, by engine index */
    il_cancel *cancel;
    il_task *task;
    il_step *step;
    const il_model *model;
    il_arena *arena;           /* freed when the task ends */
    const il_table *candidate; /* stands for the model itself in its checks, or NULL */
    il_ids reads;              /* the storages that its SQL names */
    il_strings python_columns; /* the names in a Python model's result */
    il_strings settings_read;  /* as in il_python_call */
    il_late_findings late;
    il_batch batch;
    bool is_unsettled; /* a write may or may not have committed */
} il_work;

/* task.c. Each sets the task's outcome. */
void il_task_run(il_execution *execution, il_task *task, il_hands *hands);
void il_task_run_late_checks(il_execution *execution, il_task *task, il_hands *hands);
void il_task_report(const il_execution *execution, const il_task *task);

/* work.c */
const char *il_execution_keep(il_execution *execution, const char *text); /* a lasting copy */
il_status il_work_connect(il_work *work, const il_engine_config *engine, il_connection **connection,
                          il_error *err);
il_refused il_execution_refused(const il_execution *execution, il_arena *arena);
il_status il_work_check(il_work *work, il_check_scope scope, const il_sql *touched, il_error *err);
/* The checks that can run now; the others become owed. */
il_status il_work_check_early(il_work *work, const il_sql *touched, il_error *err);
il_inputs il_work_inputs(il_work *work); /* as they are now, and lasting */
/* Notes in `build` what the step has just read, and which checks it has passed. */
void il_work_stamp(il_work *work, il_build *build);
/* Evaluates the model and prepares the write, whose target the caller has set. A query or a
 * model that is set in it stands in for the task's own. `own_rows` is what
 * `this` and `cursor` read, or NULL. */
il_status il_work_prepare_write(il_work *work, il_write *write, const il_table *own_rows,
                                il_error *err);
/* Notes a write that was applied, in the task and in `storage`. */
void il_work_note_write(il_work *work, const il_write *write, il_storage *storage);

il_window_request il_work_windows(const il_work *work); /* that the run asks of this model */
/* Keeps lines, as [{time, text}], with the run. */
void il_work_log(il_work *work, il_value *lines);

/* resolve.c */
il_compiler il_work_compiler(il_work *work);
il_compiler il_work_compiler_on(il_work *work, const il_engine_config *engine);
/* Stages what the model's checks read, which a transaction could not see if it came later. */
il_status il_work_stage_checks(il_work *work, il_error *err);
/* Copies a table, from whichever engine has it, to a new one on the model's. */
il_status il_work_copy(il_work *work, const il_storage *from, const il_table *to, int64_t *rows,
                       il_error *err);

/* reserve.c. The caller holds the execution's lock. */
il_status il_reserve_storage(il_execution *execution, il_storage_kind kind, const il_model *model,
                             const il_engine_config *engine, const char *fingerprint,
                             il_storage **storage, il_error *err);
il_status il_reserve_tasks(il_execution *execution, il_error *err);
/* For a task that was to keep or adopt a table, and has to build one after all. */
il_status il_reserve_late_build(il_execution *execution, il_task *task, il_error *err);
il_status il_store_tasks(il_execution *execution, il_task *tasks, size_t count, il_error *err);

/* build.c and in_place.c */
il_status il_work_build(il_work *work, il_error *err);
il_status il_work_write_in_place(il_work *work, il_error *err); /* also a delivery to a table */
il_status il_work_deliver_file(il_work *work, il_error *err);
/* Once a run has succeeded, the next is no retry, and appends even the same rows again. */
il_status il_confirm_deliveries(il_execution *execution, il_error *err);

/* attempts.c: calls `attempt` again after a failure, as the model's `retries` allows. */
il_status il_work_attempt(il_work *work, il_status (*attempt)(il_work *, il_error *),
                          il_error *err);
void il_work_start_clock(il_work *work);
/* Stops that clock. If the time ran out, that is the error. */
il_status il_work_stop_clock(il_work *work, il_status status, il_error *err);

/* batches.c: builds or writes a model that has `batch`. */
il_status il_work_write_in_batches(il_work *work, il_error *err);

/* pool.c. Sets each task's `is_sound`. */
void il_find_sound_tasks(il_execution *execution);
/* Runs every task whose inputs succeeded. */
void il_pool_run(il_execution *execution);

#endif
