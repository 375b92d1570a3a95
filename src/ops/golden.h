/* Holds a model's rows against its golden file, or writes that file. */
#ifndef IL_OPS_GOLDEN_H
#define IL_OPS_GOLDEN_H

#include "base/events.h"
#include "engine/engine.h"
#include "project/model.h"

typedef struct il_golden {
    il_arena *arena;
    il_connection *connection; /* a DuckDB */
    const il_events *events;
    const il_model *model;
    const char *root;
    const char *path;      /* NULL if there is no file yet */
    bool update;           /* a file that passes is still left as its author wrote it */
    bool may_omit_columns; /* only those that the file lists are compared */
} il_golden;

/* Gives the test's status, and adds `golden` and any `difference` to `result`. */
const char *il_golden_judge(const il_golden *work, il_table actual, il_value *result,
                            il_error *err);

#endif
