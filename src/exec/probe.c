#include "exec/probe.h"

#include <string.h>

#include "exec/column_types.h"
#include "exec/times.h"
#include "sql/phrases.h"
#include "state/stream_log.h"

static il_status find_windows(il_work *work, il_connection *connection, const il_sql *rows,
                              const il_probe *probe, il_strings spellings, il_periods *windows,
                              il_error *err) {
    il_sql *times = il_sql_format(work->arena, il_connection_dialect(connection), "SELECT ");
    il_time_rule_write(times, probe->rule, spellings);
    il_sql_append(times, "\n AS _interlace_time FROM (%Q\n) AS _s", rows);
    il_columns columns = {0};
    IL_TRY(il_describe(connection, work->arena, times, &columns, err));
    IL_TRY(il_windows_of_rows(connection, work->arena, times, columns.items[0], probe->interval,
                              windows, err));
    if (probe->rule->spread != IL_SPREAD_LATER) return IL_OK;
    /* A running total may take the rows that have no time first. */
    il_rows timeless = {0};
    IL_TRY(il_fetch(connection, work->arena,
                    il_sql_format(work->arena, times->dialect,
                                  "SELECT 1 FROM (%Q) AS _t WHERE _interlace_time IS NULL LIMIT 1",
                                  times),
                    &timeless, err));
    if (timeless.count) *windows = il_periods_of(work->arena, IL_NO_START, IL_NO_END);
    return IL_OK;
}

/* The expression is another engine's, so the values go there. */
static il_status find_windows_abroad(il_work *work, il_connection *source, const il_sql *rows,
                                     const il_probe *probe, il_strings spellings,
                                     il_periods *windows, il_error *err) {
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, probe->engine, &connection, err));
    const il_table copy = il_scratch_table(connection, work->arena);
    struct ArrowArrayStream values;
    int64_t count = 0;
    il_read_on(source,
               il_sql_format(work->arena, rows->dialect, "SELECT DISTINCT %C FROM (%Q\n) AS _s",
                             spellings, rows),
               &values);
    IL_TRY(il_load(connection, &copy, &values, &count, err));
    const il_sql *copied =
        il_sql_format(work->arena, probe->engine->dialect, "SELECT * FROM %T", &copy);
    const il_status status = find_windows(work, connection, copied, probe, spellings, windows, err);
    return status == IL_OK ? il_relation_drop(connection, &copy, false, err) : status;
}

static il_status ask(il_work *work, const il_engine_config *engine, const il_sql *rows,
                     const il_probe *probe, il_spread *spread, il_periods *windows, il_error *err) {
    const il_time_rule *rule = probe->rule;
    il_connection *connection = NULL;
    il_columns columns = {0};
    il_strings spellings = {0};
    IL_TRY(il_work_connect(work, engine, &connection, err));
    IL_TRY(il_describe(connection, work->arena, rows, &columns, err));
    for (size_t i = 0; i < rule->columns.count; i++) {
        const il_column *column = il_column_find(columns, rule->columns.items[i]);
        if (column) IL_PUSH(work->arena, spellings, column->name);
    }
    if (spellings.count < rule->columns.count)
        *spread = rule->possible && !spellings.count ? IL_SPREAD_NONE : IL_SPREAD_ALL;
    for (size_t i = 0; i < rule->absent.count; i++)
        if (il_column_find(columns, rule->absent.items[i])) *spread = IL_SPREAD_ALL;
    if (*spread == IL_SPREAD_NONE || *spread == IL_SPREAD_ALL) return IL_OK;
    if (probe->engine && probe->engine != engine)
        return find_windows_abroad(work, connection, rows, probe, spellings, windows, err);
    return find_windows(work, connection, rows, probe, spellings, windows, err);
}

il_lateness il_probe_rows(il_work *work, const il_engine_config *engine, const il_sql *rows,
                          const il_probe *probe, const char *doubt) {
    il_spread spread = probe->rule->spread;
    il_lateness found = {0};
    il_error refusal = {0};
    if (spread != IL_SPREAD_NONE)
        found.untraced = ask(work, engine, rows, probe, &spread, &found.periods, &refusal) != IL_OK;
    il_error_clear(&refusal);
    if (spread == IL_SPREAD_NONE) found.doubt = doubt;
    if (spread == IL_SPREAD_ALL) found.periods = il_periods_of(work->arena, IL_NO_START, IL_NO_END);
    if (spread == IL_SPREAD_LATER && found.periods.count)
        found.periods = il_periods_of(work->arena, found.periods.items[0].start, IL_NO_END);
    return found;
}

/* All files are bound together, so the new ones have the types that the model gives them. DuckDB
 * then opens only those that the filter names. */
static const il_sql *rows_of_files(il_work *work, const il_lead *lead, il_strings files) {
    il_sql *rows = il_sql_format(work->arena, lead->engine->dialect,
                                 "SELECT * FROM %s\n WHERE filename IN (", lead->from);
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i]; /* DuckDB 2 leaves out a leading ./ and 1.5 keeps it */
        il_sql_append(rows, i + 1 < files.count ? "%L, %L, " : "%L, %L)", path,
                      il_starts_with(path, "./") ? path + 2 : path);
    }
    return rows;
}

il_lateness il_probe_files(il_work *work, const il_lead *lead, il_strings files) {
    const il_sql *rows = rows_of_files(work, lead, files);
    il_lateness found = il_probe_rows(work, lead->engine, rows, &lead->probe,
                                      il_format(work->arena, "%s arrived", files.items[0]));
    /* No time is known: the files may have a `filename` of their own, or be named otherwise. */
    const il_period extent = il_periods_extent(found.periods);
    if (!found.doubt && (!found.periods.count || extent.start == IL_NO_START))
        return (il_lateness){.untraced = true};
    return found;
}

il_lateness il_probe_stream(il_work *work, const il_lead *lead, int64_t stamp) {
    const il_dialect *dialect = lead->engine->dialect;
    const il_table table = {.schema = IL_STREAM_SCHEMA, .name = il_lower(work->arena, lead->name)};
    const il_sql *rows = il_sql_format(
        work->arena, dialect, "SELECT * FROM %T WHERE " IL_INGESTED_COLUMN " > %Q", &table,
        il_phrase_instant(work->arena, dialect, stamp, dialect->phrases.timestamp_type));
    return il_probe_rows(work, lead->engine, rows, &lead->probe,
                         il_format(work->arena, "the stream %s got events", lead->name));
}
