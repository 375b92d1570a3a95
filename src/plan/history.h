/* Whose rows a new build carries on from, and what a change would leave behind. */
#ifndef IL_PLAN_HISTORY_H
#define IL_PLAN_HISTORY_H

#include "plan/plan.h"

/* The build whose history the step's next build continues, or NULL to start afresh. Production's
 * is always one that production has published. */
const il_build *il_history_to_carry(const il_plan *plan, const il_step *step);

/* Sets `loses_history` and `rows_left_behind` for a step that leaves its published table. */
void il_history_judge(il_step *step);
void il_history_judge_removals(il_plan *plan);

#endif
