/* Judges what an environment has published against new evaluations. It changes nothing. */
#ifndef IL_OPS_VERIFY_SURVEY_H
#define IL_OPS_VERIFY_SURVEY_H

#include "ops/call.h"
#include "ops/verify/tally.h"
#include "plan/plan.h"

typedef enum il_finding_kind {
    IL_FOUND_NOTHING, /* it was not looked at */
    IL_FOUND_LIVE,    /* it holds no rows, and is computed whenever it is read */
    IL_FOUND_SAME,
    IL_FOUND_DIFFERENT,
    IL_FOUND_UNJUDGED,
    IL_FOUND_FAILED,
    IL_FOUND_REPAIRED, /* it was different */
} il_finding_kind;

typedef struct il_finding {
    il_finding_kind kind;
    il_strings unjudged; /* what was left out of the comparison, and why */
    il_mismatches mismatches;
    il_strings missing_columns, extra_columns;
    bool is_gone;    /* the engine no longer has its table */
    il_periods redo; /* of an incremental model */
    int64_t lost;    /* rows of history that a repair would remove */
    const il_value *error;
} il_finding;

typedef struct il_survey {
    const il_plan *plan;  /* leaves every model as it is published */
    il_finding *findings; /* by model index */
} il_survey;

/* The call's project holds the published definitions, and its request has `published_only`. A model
 * that cannot be evaluated is a finding, and no failure. */
il_status il_survey_models(il_call *call, const bool *selected, il_survey *survey, il_error *err);

/* For each model, whether it is made from one that differs. */
bool *il_survey_downstream(const il_survey *survey);

#endif
