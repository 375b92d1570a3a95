/* A digest of what a person agrees to in a plan. */
#ifndef IL_OPS_PLAN_DIGEST_H
#define IL_OPS_PLAN_DIGEST_H

#include "plan/plan.h"

/* It leaves out what follows from the data, so that refreshes between `plan` and `apply` do not
 * change it: counts of rows, whether a build can be reused, and the work that a change brings on
 * for unchanged models. Nor does it count a lost table that can be built again without loss. */
const char *il_plan_digest(il_arena *arena, const il_plan *plan);

/* Whether the plan changes a definition or a check of the environment. */
bool il_plan_deploys(const il_plan *plan);

#endif
