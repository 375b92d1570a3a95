/* How far a change reaches: whether a modified model's rows and columns are provably what they
 * were. Any doubt is IL_REACH_ROWS. */
#ifndef IL_PLAN_REACH_H
#define IL_PLAN_REACH_H

#include "plan/plan.h"

typedef enum il_reach_kind {
    IL_REACH_ROWS,          /* anything may differ */
    IL_REACH_ADDED_COLUMNS, /* the same rows, with more columns */
    IL_REACH_NONE,          /* its own definition is the same, and it reads nothing that changed */
} il_reach_kind;

typedef struct il_verdict {
    il_reach_kind kind;
    const char *reason;
    bool drops_columns;      /* it certainly no longer yields a column that it did */
    il_origins columns_read; /* under IL_REACH_NONE */
} il_verdict;

typedef struct il_reach il_reach;

/* Costs nothing until something is judged. */
il_reach *il_reach_new(const il_plan *plan);
/* Called for each modified step, upstreams first; the steps before it are decided. */
il_verdict il_reach_judge(il_reach *reach, const il_step *step);

#endif
