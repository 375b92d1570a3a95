/* Calls a project's Python functions through the host. */
#ifndef IL_EXEC_PYTHON_H
#define IL_EXEC_PYTHON_H

#include "base/events.h"
#include "engine/arrow.h"
#include "project/model.h"

typedef struct il_python_call {
    il_arena *arena;
    const il_host *host;
    const il_cancel *cancel;
    il_engines *engines;
    const il_model *model;
    const il_sql *const *inputs; /* a query on the model's engine for each of its parameters */
    const il_table *previous;    /* what `this` and `cursor` read; NULL on a first build */
    const il_events *events;
    const char *environment; /* or NULL for the one whose configuration was loaded */
    const char *cursor;      /* in place of the greatest value; or NULL */
    bool keeps_log;

    il_value *log; /* once it has finished: [{time, text}], or NULL */
    const char *log_name;
    struct ArrowArrayStream rows; /* `release` is NULL if it gave no rows and no schema */
    const char *job;
    il_strings settings_read; /* once it has finished: variables, and "" for the environment */
} il_python_call;

/* Runs the function on a Python thread of its own, up to its first batch. Fails if the model's
 * cursor column is not among its columns. */
il_status il_python_start(il_python_call *call, il_error *err);
/* Always follows a start, with the status so far. Stops the function and releases all streams.
 * If the function raised, its error and traceback take the place of `err`. */
il_status il_python_finish(il_python_call *call, il_status status, il_error *err);

/* Calls a @check function on `rows`, which it releases. */
il_status il_python_check(const il_host *host, il_arena *arena, const il_cancel *cancel,
                          const il_check *check, struct ArrowArrayStream *rows, int64_t *failures,
                          il_value **sample, il_error *err);

#endif
