/* Which storages may go. Pure; exec/drop.h drops them. */
#ifndef IL_PLAN_RETENTION_H
#define IL_PLAN_RETENTION_H

#include "plan/records.h"

typedef IL_VEC(il_storage *) il_storages;

/* Those that no environment has reached since `cutoff`, through views included. */
il_storages il_storages_unreached(il_arena *arena, const il_records *records, int64_t cutoff);

/* After `after` took the place of `before`: the builds that earlier refreshes of the same
 * definitions replaced. The one that `before` had stays, for a rollback. */
il_storages il_storages_outworn(il_arena *arena, const il_records *records,
                                const il_environment *before, const il_environment *after);

/* `doomed` with the views that stand on it, in an order in which all can be dropped. */
il_storages il_storages_with_dependents(il_arena *arena, const il_records *records,
                                        il_storages doomed);

#endif
