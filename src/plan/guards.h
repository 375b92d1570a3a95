/* Mistakes that show only when a project is held against what is published. */
#ifndef IL_PLAN_GUARDS_H
#define IL_PLAN_GUARDS_H

#include "plan/plan.h"

/* Refuses a model that would read one of Interlace's own views because the model behind it was
 * deleted, and one whose view would take the name of another environment's. */
il_status il_guard_names(il_arena *arena, const il_plan_request *request, il_error *err);

/* Warns of Python helpers that changed under a model that is not rebuilt. */
void il_warn_of_helpers(il_plan *plan);

#endif
