/* What a writer does first: it settles what a crash left open. */
#ifndef IL_EXEC_RECOVERY_H
#define IL_EXEC_RECOVERY_H

#include "exec/warehouse.h"

/* Loads `warehouse->records` afresh if it changed anything. */
il_status il_recover(il_warehouse *warehouse, il_error *err);

#endif
