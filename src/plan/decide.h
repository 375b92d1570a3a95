/* Chooses one model's action. */
#ifndef IL_PLAN_DECIDE_H
#define IL_PLAN_DECIDE_H

#include "plan/reach.h"

/* Its upstreams are decided. `follows` marks a published view, or a model that one inlines. */
void il_decide(il_plan *plan, il_reach *reach, il_step *step, bool follows);

#endif
