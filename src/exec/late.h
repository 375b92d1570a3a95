/* Late data: finds the windows that changed rows reach, and records them for the incremental models
 * downstream. plan/routes.h says where to look. Private to src/exec. */
#ifndef IL_EXEC_LATE_H
#define IL_EXEC_LATE_H

#include "exec/task.h"
#include "state/changes.h"

/* Before any task runs. Finds the routes, and gives readings to the builds that lack them. */
void il_late_prepare(il_execution *execution, il_changes *changes);

/* What the step reads now, as a build records it; NULL if no incremental model needs that. */
const char *il_late_readings(il_work *work);
/* Before the model is evaluated, and outside a transaction: learns what became of its inputs. */
il_status il_late_survey(il_work *work, il_error *err);
/* Tells a write which windows are late, and which columns of its changed rows are wanted. */
void il_late_instruct(const il_work *work, il_write *write);
/* After a write has committed, and before il_write_finish: records how `storage` differs from the
 * rows that the model had. `write` is NULL for a file. */
void il_late_record(il_work *work, const il_write *write, const il_storage *storage);
/* After the tasks have run. A row that has moved within a rewritten file is in its old window too,
 * so where rows broke a rule downstream of unverified windows, the hint names those. */
void il_late_explain_failures(il_execution *execution);

#endif
