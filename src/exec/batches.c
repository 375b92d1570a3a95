/* Writes an incremental model's windows a few at a time. Each batch commits with its record, so
 * after a failure plan/adoption.h finds the table, and the next run goes on from there. */
#include "exec/column_types.h"
#include "exec/late.h"
#include "exec/times.h"
#include "sql/phrases.h"

typedef IL_VEC(int64_t) instants;

/* What a single write would read. The first batch of a restate takes the late windows too, wherever
 * they are: a cut among them would move the restate's bounds. */
static il_status find_wanted(il_work *work, il_periods *wanted, il_error *err) {
    const il_build *build = work->step->build ? work->step->build : work->task->new_build;
    il_write write = {.windows = il_work_windows(work)};
    il_late_instruct(work, &write);
    il_windowing windowing = {work->arena, work->model, write.windows, .now = il_now()};
    IL_TRY(il_coverage_parse(work->arena, build->storage->windows, &windowing.coverage, err));
    if (!write.windows.restate) il_windows_reopen(&windowing, write.late, write.may_forget);
    *wanted = il_windows_to_read(&windowing);
    return IL_OK;
}

/* The instants at which a new batch starts. Only windows that have rows count. */
static il_status find_cuts(il_work *work, instants *cuts, il_error *err) {
    const il_model *model = work->model;
    const il_dialect *dialect = model->engine->dialect;
    const il_compiler compiler = il_work_compiler(work);
    il_connection *connection = NULL;
    il_sql *query = NULL;
    il_columns columns = {0};
    il_periods wanted = {0};
    IL_TRY(find_wanted(work, &wanted, err));
    IL_TRY(il_work_connect(work, model->engine, &connection, err));
    IL_TRY(il_compile_model(&compiler, model, &query, err));
    IL_TRY(il_describe(connection, work->arena, query, &columns, err));
    const il_column *time = il_column_find(columns, model->time_column);
    const il_type type = il_type_parse(dialect, time ? time->type : "");
    /* The write says what is wrong. */
    if (!time || !(il_type_is_time(type) || type.family == IL_TYPE_TEXT)) return IL_OK;
    const int64_t step = model->interval.length % IL_DAY ? model->interval.length : IL_DAY;
    il_rows found = {0};
    IL_TRY(il_fetch(
        connection, work->arena,
        il_sql_format(work->arena, dialect,
                      "SELECT min(instant) AS first FROM (SELECT %Q AS instant FROM (%Q\n) AS _s"
                      " WHERE %Q) AS _s WHERE instant IS NOT NULL GROUP BY instant - instant %% %D"
                      " ORDER BY 1",
                      il_phrase_microseconds(il_sql_format(work->arena, dialect, "%I", time->name),
                                             time->type),
                      query, il_time_within(work->arena, dialect, *time, wanted), step),
        &found, err));
    int64_t windows = 0, last = IL_NO_START;
    for (size_t i = 0; i < found.count; i++) {
        int64_t instant = 0;
        il_parse_int(il_cell(&found, i, 0), &instant);
        const int64_t start = il_window_start(instant, model->interval);
        if (start == last) continue;
        if (windows && windows % model->batch == 0) IL_PUSH(work->arena, *cuts, start);
        windows++;
        last = start;
    }
    return IL_OK;
}

static il_status write_batch(il_work *work, il_error *err) {
    const bool is_new =
        work->step->action == IL_ACTION_BUILD && !work->task->new_build->storage->ready;
    IL_TRY(is_new ? il_work_build(work, err) : il_work_write_in_place(work, err));
    if (!work->batch.is_early) return IL_OK;
    /* The late windows that are left are now among those due. */
    work->late.windows = (il_lateness){0};
    if (work->late.parent) work->late.parent = work->step->build->storage->version;
    pthread_mutex_lock(&work->execution->lock);
    const il_status status = il_store_tasks(work->execution, work->task, 1, err);
    pthread_mutex_unlock(&work->execution->lock);
    return status;
}

static il_status say_what_is_kept(il_work *work, il_error *err) {
    const bool starts_over =
        work->step->action == IL_ACTION_BUILD &&
        (work->step->change == IL_UNCHANGED || work->execution->plan->request.full_refresh);
    if (starts_over) return err->status;
    const char *start = il_time_format(work->arena, work->batch.start);
    return il_hint(err, "%s%sthe batches before %s are kept, and %s goes on from there",
                   err->hint ? err->hint : "", err->hint ? "; " : "", start,
                   il_work_windows(work).restate ? "`restate` with that as --start"
                                                 : "the same command");
}

il_status il_work_write_in_batches(il_work *work, il_error *err) {
    instants cuts = {0};
    /* A copy of history, or a repair, is of use only when it is whole. */
    const bool is_whole =
        (work->step->past && work->step->action == IL_ACTION_BUILD) || il_work_windows(work).repair;
    if (!is_whole) IL_TRY(find_cuts(work, &cuts, err));
    for (size_t i = 0; i <= cuts.count; i++) {
        work->batch = (il_batch){i > 0, i < cuts.count, i ? cuts.items[i - 1] : 0,
                                 i < cuts.count ? cuts.items[i] : 0, work->batch.read};
        if (write_batch(work, err) != IL_OK) return i ? say_what_is_kept(work, err) : err->status;
    }
    return IL_OK;
}
