#include "exec/times.h"

#include "sql/phrases.h"
#include <stdlib.h>

const il_sql *il_time_rounded(il_arena *arena, const il_dialect *dialect, il_column time,
                              il_interval interval) {
    /* The engine rounds to days where the windows are months, whose lengths differ. */
    const il_interval step = interval.months ? (il_interval){IL_DAY} : interval;
    const il_sql *instant =
        il_phrase_microseconds(il_phrase_column(arena, dialect, NULL, time.name), time.type);
    return il_sql_format(arena, dialect, "(%Q - mod(mod(%Q - (%D), %D) + %D, %D))", instant,
                         instant, il_window_start(0, step), step.length, step.length, step.length);
}

static int by_time(const void *left, const void *right) {
    const int64_t one = *(const int64_t *)left, other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

il_status il_windows_of_rows(il_connection *connection, il_arena *arena, const il_sql *query,
                             il_column time, il_interval interval, il_periods *windows,
                             il_error *err) {
    const il_dialect *dialect = il_connection_dialect(connection);
    il_rows rows = {0};
    IL_TRY(il_fetch(connection, arena,
                    il_sql_format(arena, dialect,
                                  "SELECT DISTINCT rounded FROM (SELECT %Q AS rounded FROM (%Q\n)"
                                  " AS _s) AS times WHERE rounded IS NOT NULL",
                                  il_time_rounded(arena, dialect, time, interval), query),
                    &rows, err));
    *windows = (il_periods){0};
    int64_t *times = IL_NEW_ARRAY(arena, int64_t, rows.count + 1);
    for (size_t i = 0; i < rows.count; i++)
        if (!il_parse_int(il_cell(&rows, i, 0), &times[i]))
            return il_fail(err, IL_EENGINE, "\"%s\" is no time", il_cell(&rows, i, 0));
    qsort(times, rows.count, sizeof *times,
          by_time); /* not every engine keeps a subquery's order */
    for (size_t i = 0; i < rows.count; i++)
        il_periods_append(
            arena, windows,
            (il_period){il_window_start(times[i], interval), il_window_end(times[i], interval)});
    return IL_OK;
}

static void write_period(il_sql *out, const il_sql *time, const char *type, il_period period) {
    il_arena *arena = out->buf.arena;
    const bool starts = period.start != IL_NO_START, ends = period.end != IL_NO_END;
    il_sql_append(out, starts || ends ? "(" : "(true");
    if (starts)
        il_sql_append(out, "%Q >= %Q%s", time,
                      il_phrase_instant(arena, out->dialect, period.start, type),
                      ends ? " AND " : "");
    if (ends)
        il_sql_append(out, "%Q < %Q", time,
                      il_phrase_instant(arena, out->dialect, period.end, type));
    il_sql_append(out, ")");
}

/* Halves, each behind its own bounds: a row is placed in a few steps among thousands of periods,
 * and the engine can skip what lies outside them all. */
static void write_periods(il_sql *out, const il_sql *time, const char *type,
                          const il_period *periods, size_t count) {
    const il_period extent = {periods[0].start, periods[count - 1].end};
    il_sql_append(out, "(");
    write_period(out, time, type, extent);
    if (count > 1) {
        il_sql_append(out, " AND (");
        write_periods(out, time, type, periods, count / 2);
        il_sql_append(out, " OR ");
        write_periods(out, time, type, periods + (count / 2), count - (count / 2));
        il_sql_append(out, ")");
    }
    il_sql_append(out, ")");
}

const il_sql *il_time_within(il_arena *arena, const il_dialect *dialect, il_column time,
                             il_periods periods) {
    il_sql *condition = il_sql_format(arena, dialect, periods.count ? "" : "false");
    if (periods.count)
        write_periods(condition,
                      il_phrase_time(il_phrase_column(arena, dialect, NULL, time.name), time.type),
                      time.type, periods.items, periods.count);
    return condition;
}
