/* The latest results of checks. Each is stored with the check's digest and the fingerprint of the
 * rows that it judged, and counts only for those. */
#ifndef IL_OPS_FINDINGS_H
#define IL_OPS_FINDINGS_H

#include "ops/call.h"
#include "state/runs.h"

/* `results` are of the checks of `project`, with each model's together. They judged the rows that
 * `environment` publishes, or else those of the models as `project` has them. */
il_status il_findings_store(il_call *call, const il_project *project,
                            const il_environment *environment, bool of_published_rows,
                            const il_value *results, il_error *err);

typedef struct il_findings {
    const il_environment *environment;
    il_map by_check[IL_OF_DRAFT + 1];
} il_findings;

il_status il_findings_load(il_call *call, const il_environment *environment, il_findings *findings,
                           il_error *err);
/* The newest result that is about this check, and about the model as it is given or as it is
 * published; or NULL. */
const il_value *il_findings_get(const il_findings *findings, const il_model *model,
                                const char *check);

#endif
