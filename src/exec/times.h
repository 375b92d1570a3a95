/* From the times in a column to windows, and back. */
#ifndef IL_EXEC_TIMES_H
#define IL_EXEC_TIMES_H

#include "engine/engine.h"
#include "plan/windows.h"

/* An instant, in microseconds, that lies in the same window as the column `time`. The rows of a
 * window share a few of them. */
const il_sql *il_time_rounded(il_arena *arena, const il_dialect *dialect, il_column time,
                              il_interval interval);

/* The windows in which the rows of `query` lie, by its column `time`. Rows without a time lie in
 * none. */
il_status il_windows_of_rows(il_connection *connection, il_arena *arena, const il_sql *query,
                             il_column time, il_interval interval, il_periods *windows,
                             il_error *err);

/* The condition that the column `time` lies in `periods`. */
const il_sql *il_time_within(il_arena *arena, const il_dialect *dialect, il_column time,
                             il_periods periods);

#endif
