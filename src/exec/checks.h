/* Evaluates a model's checks and its `columns` contract. */
#ifndef IL_EXEC_CHECKS_H
#define IL_EXEC_CHECKS_H

#include "engine/engine.h"
#include "project/compile.h"

#define IL_CONTRACT_CHECK "columns" /* the name and the type of a contract's result */

typedef enum il_check_scope {
    IL_CHECKS_ALL,
    IL_CHECKS_EARLY,   /* all but those that read a model later in the project's order */
    IL_CHECKS_LATE,    /* only those */
    IL_CHECKS_OF_ROWS, /* the early ones that hold of any part of a table if they hold of all */
    IL_CHECKS_OF_AGE,
} il_check_scope;

typedef struct il_checking {
    il_arena *arena;
    il_connection *connection; /* may be inside a transaction */
    const il_cancel *cancel;
    const il_compiler *compiler; /* resolves the model itself to the rows under test */
    const il_model *model;
    il_check_scope scope;
    /* If given, all other rows have passed these same checks, so those that judge a row by itself
     * and have the severity error may look at these rows alone. */
    const il_sql *touched;
    /* If set, it is given the query for the failing rows of each check that stops the model. */
    void (*on_refusal)(const struct il_checking *checking, const il_check *check,
                       const il_sql *rows);
    void *context;
} il_checking;

/* Adds to the list `results`, for each check,
 *   {model, name, type, severity, status: passed | failed | error, failures, message,
 *    sample?: {columns, rows}}.
 * Fails with IL_ECHECK, sample rows in its detail, if one of severity error did not pass. */
il_status il_checks_run(const il_checking *checking, il_value *results, il_error *err);

/* The query for the rows that fail one check. NULL for a check that judges no single rows. */
il_status il_check_failing_rows(const il_checking *checking, const il_check *check,
                                const il_sql **rows, il_error *err);

#endif
