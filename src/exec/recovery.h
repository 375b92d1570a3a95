/* What a writer does first: it settles what a crash left open. */
#ifndef IL_EXEC_RECOVERY_H
#define IL_EXEC_RECOVERY_H

#include "exec/warehouse.h"

/* Begins the writer's turn, and loads `warehouse->records`. */
il_status il_recover(il_warehouse *warehouse, il_error *err);

#endif
