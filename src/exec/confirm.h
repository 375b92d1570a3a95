/* Lineage proposes that a reader keeps its table, and the data confirms it. Private to src/exec. */
#ifndef IL_EXEC_CONFIRM_H
#define IL_EXEC_CONFIRM_H

#include "exec/task.h"

/* Compares what the step's kept table was made from with what its upstreams hold now. `differing`
 * gets the first upstream in which the columns that it reads are not the same, or NULL. */
il_status il_confirm_inputs(il_work *work, const il_model **differing, il_error *err);

#endif
