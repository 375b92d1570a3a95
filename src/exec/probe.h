/* Asks an engine which windows of a reader some changed rows reach. Private to src/exec. */
#ifndef IL_EXEC_PROBE_H
#define IL_EXEC_PROBE_H

#include "exec/task.h"
#include "plan/routes.h"

/* `rows` is a query on `engine`, and `doubt` says what changed if that turns out to be a dimension.
 * Outside a transaction. What the engine refuses is untraced: the reader's own query may leave out
 * the rows on which the probe fails. */
il_lateness il_probe_rows(il_work *work, const il_engine_config *engine, const il_sql *rows,
                          const il_probe *probe, const char *doubt);

/* The same for the rows of some of the files that a lead reads. */
il_lateness il_probe_files(il_work *work, const il_lead *lead, il_strings files);
/* The same for a stream's events after a stamp. */
il_lateness il_probe_stream(il_work *work, const il_lead *lead, int64_t stamp);

#endif
