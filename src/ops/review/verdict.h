/* What a change did to the data, model by model. */
#ifndef IL_OPS_REVIEW_VERDICT_H
#define IL_OPS_REVIEW_VERDICT_H

#include "ops/call.h"

typedef struct il_reviewed {
    const il_environment *before, *after;
    const bool *changed; /* by index in the call's project */
    il_strings removed;
    bool is_built_together; /* so both sides have read the same sources */
} il_reviewed;

/* Gives `models`, with those whose rows changed first:
 *
 *   [{model, verdict: rows | columns | added | removed | not_compared | same, edited,
 *     may_drift_with?, renamed_from?, and what ops/compare.h gives, with the new rows on the left}]
 */
il_status il_review_verdicts(il_call *call, const il_reviewed *reviewed, il_value *models,
                             il_error *err);

#endif
