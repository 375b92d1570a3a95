/* Finds an existing build that a step may publish as it is. */
#ifndef IL_PLAN_ADOPTION_H
#define IL_PLAN_ADOPTION_H

#include "plan/plan.h"

/* NULL when it must build. `step->past` is set. Sets `*reason` when it finds one. */
il_build *il_build_to_adopt(const il_plan *plan, const il_step *step, const char **reason);

/* For a model that is new to a sandbox, production's step if that keeps its table; or NULL. */
const il_step *il_kept_in_production(const il_plan *plan, const il_step *step);
/* Whether that table is what the sandbox would build. */
bool il_may_share_kept_table(const il_plan *plan, const il_step *step, const il_step *kept);
/* Once the step is decided and its freshness settled. */
bool il_step_is_as_in_production(const il_plan *plan, const il_step *step);

/* The table that a backfill in batches left when it failed, and that was never published. */
il_build *il_unfinished_build(const il_plan *plan, const il_step *step);

#endif
