/* Copies of production's warehouses, which readers can keep open while it is written to. */
#ifndef IL_EXEC_REPLICA_H
#define IL_EXEC_REPLICA_H

#include "exec/warehouse.h"

/* Renames a new copy into the place of each replica that lacks what production has. What was
 * published stays so whatever happens here, so a failure is a warning, and leaves the old copy. */
void il_replicas_refresh(il_warehouse *warehouse);
/* The same for each replica that exists, since it also has the builds that were dropped since. */
void il_replicas_renew(il_warehouse *warehouse);

#endif
