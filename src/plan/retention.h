/* Which storages may go. Pure; exec/drop.h drops them. */
#ifndef IL_PLAN_RETENTION_H
#define IL_PLAN_RETENTION_H

#include "plan/records.h"

typedef IL_VEC(il_storage *) il_storages;

/* Those that no environment has reached since `cutoff`, through views included. */
il_storages il_storages_unreached(il_arena *arena, const il_records *records, int64_t cutoff);

/* Of some from older records, those that these have, and that nobody publishes or has claimed. */
il_storages il_storages_still_unused(il_arena *arena, const il_records *records,
                                     il_storages earlier);

/* The next storage in a view's `reads`, or NULL at their end. */
il_storage *il_view_next_read(const il_records *records, il_ids *reads);

bool il_same_definition(const il_entry *left, const il_entry *right);
/* Whether `successor`, which may be NULL, is `entry` with newer data. Otherwise it takes a
 * deployment to get from one to the other, and a rollback needs the table of `entry`. */
bool il_entry_is_refreshed_by(const il_entry *entry, const il_entry *successor);

/* After `after` took the place of `before`: the builds that earlier refreshes of the same
 * definitions replaced. For rollbacks, the ones that `before` had stay, and so do the `kept`. */
il_storages il_storages_superseded(il_arena *arena, const il_records *records, il_storages kept,
                                   const il_environment *before, const il_environment *after);

/* `doomed` with the views that stand on it, in an order in which all can be dropped. */
il_storages il_storages_with_dependents(il_arena *arena, const il_records *records,
                                        il_storages doomed);

#endif
