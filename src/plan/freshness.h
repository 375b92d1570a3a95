/* Versions of data. A build records the versions that it read, and is behind once they differ. */
#ifndef IL_PLAN_FRESHNESS_H
#define IL_PLAN_FRESHNESS_H

#include "plan/plan.h"

/* The upstreams' versions as a build records them. */
il_inputs il_step_inputs(il_arena *arena, const il_plan *plan, const il_step *step);
/* A stored model's is its table's. A view's or an inlined one's follows from what it reads. */
const char *il_step_version(il_arena *arena, const il_plan *plan, const il_step *step);

/* Whether `build` read exactly what the step would read now, as far as that can be observed. */
bool il_build_is_current(il_arena *arena, const il_plan *plan, const il_step *step,
                         const il_build *build);
/* Whether refreshing the step's build would provably give it nothing new. */
bool il_refresh_is_idle(il_arena *arena, const il_plan *plan, const il_step *step);

/* Before a step is decided, this sets `unobservable`, `version_before` and `same_data`. */
void il_freshness_survey(const il_plan *plan, il_step *step);
/* Afterwards, this sets `version` and `behind`. */
void il_freshness_settle(const il_plan *plan, il_step *step);

#endif
