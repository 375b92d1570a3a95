/* Finds an existing build that a step may publish as it is. */
#ifndef IL_PLAN_ADOPTION_H
#define IL_PLAN_ADOPTION_H

#include "plan/plan.h"

/* NULL when it must build. `step->past` is set. Sets `*reason` when it finds one. */
il_build *il_build_to_adopt(const il_plan *plan, const il_step *step, const char **reason);

#endif
