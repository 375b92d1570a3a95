/* Redoes what a survey finds different, by ordinary deployments of the published definitions. */
#ifndef IL_OPS_VERIFY_REPAIR_H
#define IL_OPS_VERIFY_REPAIR_H

#include "ops/verify/survey.h"

typedef struct il_repairing {
    il_call *call;       /* holds the writer's lock, and is as il_survey_models needs it */
    const bool *allowed; /* by model index: it may be refreshed after a repair upstream */
    il_survey *survey;   /* the first; it gets what later ones find, and what was repaired */
    il_value *runs;      /* a list, which gets the result of each deployment */
} il_repairing;

/* Repairs the models that differ and refreshes their readers, then surveys all of those again, and
 * so on until none differs. */
il_status il_repair_models(const il_repairing *repairing, il_error *err);

/* The rows of history that a repair would remove and that therefore need --force. */
int64_t il_survey_gated_rows(const il_survey *survey);

#endif
