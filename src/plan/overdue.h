/* What a plan says of an incremental model's covered windows: those that late rows have reached,
 * and those of which Interlace cannot know. */
#ifndef IL_PLAN_OVERDUE_H
#define IL_PLAN_OVERDUE_H

#include "plan/plan.h"

/* A table's windows. It is empty if the record cannot be read, which a write will report. */
il_coverage il_storage_coverage(il_arena *arena, const il_storage *storage);
/* The same for a step's rows as they now are. It is empty if the model ignores late data. */
il_coverage il_step_doubts(il_arena *arena, const il_step *step);

/* The windows that a build lacks: gaps, and whatever a write of part of its input left out. */
il_periods il_missing_windows(il_arena *arena, const il_model *model, const il_build *build);

/* Once freshness is settled, this sets `overdue` and `unverified`, and adds to `behind`. */
void il_plan_overdue(const il_plan *plan, il_step *steps);

#endif
