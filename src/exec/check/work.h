/* What the parts of checking share. */
#ifndef IL_EXEC_CHECK_WORK_H
#define IL_EXEC_CHECK_WORK_H

#include "exec/checks.h"
#include "exec/column_types.h"
#include "sql/phrases.h"

/* The rows under test. */
typedef struct il_subject {
    const il_checking *checking;
    il_arena *arena;
    const il_dialect *dialect;
    const il_sql *query;
    il_columns columns;
} il_subject;

/* Formats SQL in the subject's arena and dialect. */
#define IL_SUBJECT_SQL(subject, ...)                                                               \
    il_sql_format((subject)->arena, (subject)->dialect, __VA_ARGS__)

/* One check on its way to a verdict. */
typedef struct il_trial {
    const il_check *check;
    const il_subject *subject; /* the rows that its `where` leaves */
    il_columns columns;        /* the check's, as the subject has them */

    /* A check is put as one of these. The first two share a scan with others. */
    const il_sql *violation; /* true of a row that fails */
    const il_sql *measure;   /* an aggregate with a whole number as its value */
    const il_sql *offenders; /* a query for what fails */
    bool on_touched;         /* `violation` need be asked of the touched rows only */

    bool judged;
    int64_t failures;
    bool allowed; /* they are within its `allow` */
    const char *message;
    il_value *sample;
    il_error problem; /* why it could not be evaluated */
} il_trial;

typedef struct il_check_unit {
    /* Puts the check as SQL, or judges it at once. */
    il_status (*pose)(const il_subject *subject, il_trial *trial, il_error *err);
    /* For a `measure`: sets `failures` and `message` from its value, which may be NULL. */
    void (*judge)(const il_subject *subject, il_trial *trial, const char *measured);
} il_check_unit;

const il_check_unit *il_check_unit_of(il_check_type type);

/* A query as an item of FROM, under the model's own name. */
const il_sql *il_subject_from(const il_subject *subject, const il_sql *query);
/* Whether the rows that the write did not touch are known to have passed this check. */
bool il_trial_may_narrow(const il_subject *subject, const il_trial *trial);

/* Judges the `columns` contract. */
il_status il_contract_judge(const il_subject *subject, il_trial *trial, il_error *err);

#endif
