/* Which upstreams must be staged on another engine. */
#ifndef IL_PLAN_TRANSFERS_H
#define IL_PLAN_TRANSFERS_H

#include "plan/plan.h"

void il_plan_transfers(il_plan *plan);

/* The copy on `engine` of this version of some rows, or NULL. */
il_storage *il_transfer_of(const il_records *records, const char *version,
                           const il_engine_config *engine);
/* The same for the rows that the upstream has. */
il_storage *il_transfer_find(const il_records *records, const il_step *upstream,
                             const il_engine_config *engine);

#endif
