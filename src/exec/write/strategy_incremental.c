/* incremental_by_time: the windows that are due are rewritten or, with a key, upserted. */
#include "exec/times.h"
#include "exec/write/work.h"

static const il_sql *in_periods(const il_write *write, il_column column, il_periods periods) {
    return il_time_within(write->arena, write->work->dialect, column, periods);
}

il_status il_incremental_narrow(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    const il_column *column = NULL;
    IL_TRY(il_source_time_column(write, &column, err));
    IL_TRY(il_coverage_parse(write->arena, write->target_exists ? write->covered : NULL,
                             &work->windowing.coverage, err));
    if (write->is_redefined) work->windowing.coverage.carried = work->windowing.coverage.covered;
    il_windows_reopen(&work->windowing, write->target_exists ? write->late : (il_lateness){0},
                      write->may_forget);
    write->read = il_windows_to_read(&work->windowing);
    /* Rows without a time are read too, so that they are refused and not lost. */
    work->query = IL_WRITE_SQL(write, "SELECT * FROM %Q AS _s WHERE %Q OR %I IS NULL", work->source,
                               in_periods(write, *column, write->read), column->name);
    return IL_OK;
}

/* Most runs redo the last window, and what reads the table need not follow if it is the same. */
static il_status notice_change(il_write *write, const il_sql *condition, il_error *err) {
    write->changed = write->rows.inserted != write->rows.deleted;
    if (write->changed || !write->rows.inserted) return IL_OK;
    return il_rows_any_new(write, write->touched, write->work->target_columns, condition,
                           &write->changed, err);
}

static il_status apply(il_write *write, il_error *err) {
    if (il_write_is_keyed(write)) return il_merge_unit.apply(write, err);
    const il_written *time = il_written_find(write, write->model->time_column);
    const il_sql *condition =
        in_periods(write, (il_column){time->name, time->type}, write->work->rewritten);
    IL_TRY(il_rows_count(write, condition, &write->rows.deleted, err));
    write->rows.inserted = write->work->source_rows;
    write->touched = il_rows_widened(write, il_rows_incoming(write));
    IL_TRY(notice_change(write, condition, err));
    if (!write->rows.inserted && !write->rows.deleted) return IL_OK;
    if (write->changed)
        IL_TRY(il_trace_rewrite(
            write, IL_WRITE_SQL(write, "SELECT * FROM %T WHERE %Q", &write->target, condition),
            err));
    return il_rows_overwrite(write, condition, err);
}

const il_strategy_unit il_incremental_unit = {.apply = apply};
