/* Drops environments, and storages with the views that stand on them. */
#ifndef IL_EXEC_DROP_H
#define IL_EXEC_DROP_H

#include "exec/warehouse.h"
#include "plan/retention.h"

/* They are first recorded as not ready, so what a crash or a failure leaves is never used again,
 * and the next writer drops it. One that cannot be dropped does not keep the others. */
il_status il_drop_storages(il_warehouse *warehouse, il_storages doomed, il_error *err);

/* The same for tidying that nobody asked for: a failure is left to gc to report. */
void il_drop_quietly(il_warehouse *warehouse, il_storages doomed);
void il_drop_unready(il_warehouse *warehouse);

/* Among other writers: an engine with views of it that only another checkout knows; or NULL. */
const char *il_unknown_engine_of(const il_warehouse *warehouse, const il_environment *environment);

/* Its views, the schemas that they leave empty, and its generations. Its builds stay. */
il_status il_drop_environment(il_warehouse *warehouse, const il_environment *environment,
                              il_error *err);

#endif
