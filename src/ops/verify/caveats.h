/* What a model's definition says about how far a new evaluation can speak for its rows. Pure. */
#ifndef IL_OPS_VERIFY_CAVEATS_H
#define IL_OPS_VERIFY_CAVEATS_H

#include "ops/columns.h"
#include "plan/plan.h"

/* Why running the published model once more would do more than mend its rows, or NULL. */
const char *il_why_unrepeatable(const il_plan *plan, const il_step *step);
/* Why none of its rows can be judged, or NULL. */
const char *il_why_unjudged(const il_plan *plan, const il_step *step, const il_lineage *lineage);

/* Whether the column can come out differently from the same inputs. */
bool il_column_is_unstable(il_arena *arena, const il_lineage *lineage, const char *name);
/* For each model, whether it, or a view or inlined model under it, may add up floats. */
bool *il_find_float_sums(const il_plan *plan);

#endif
