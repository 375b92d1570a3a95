#include "base/clock.h"
#include "exec/write/work.h"

static const il_strategy_unit *const strategies[] = {
    [IL_REPLACE] = &il_replace_unit,
    [IL_APPEND] = &il_append_unit,
    [IL_MERGE] = &il_merge_unit,
    [IL_HASH_MERGE] = &il_hash_merge_unit,
    [IL_FULL_MERGE] = &il_full_merge_unit,
    [IL_SCD] = &il_scd_unit,
    [IL_INCREMENTAL_BY_TIME] = &il_incremental_unit,
};

bool il_write_is_keyed(const il_write *write) {
    il_strategy strategy = write->model->strategy;
    return write->model->key.count && strategy != IL_REPLACE && strategy != IL_APPEND;
}

bool il_write_is_whole(const il_write *write) {
    return !write->model->python.takes_cursor ||
           il_column_find(write->work->added, write->model->cursor);
}

static bool is_incremental(const il_write *write) {
    return write->model->strategy == IL_INCREMENTAL_BY_TIME;
}

static bool is_timed(const il_write *write) {
    return is_incremental(write) || (write->model->strategy == IL_SCD && write->model->time_column);
}

il_table il_write_scratch(il_write *write) {
    il_table table = il_scratch_table(write->connection, write->arena);
    IL_PUSH(write->arena, write->work->scratch, table);
    return table;
}

il_status il_write_analyze(il_write *write, const il_table *table, il_error *err) {
    const char *analyze = write->work->phrases->analyze;
    return analyze ? il_executef(write->connection, err, analyze, table) : IL_OK;
}

static il_status describe_source(il_write *write, const il_sql *from, il_error *err) {
    struct il_write_work *work = write->work;
    work->source = from;
    work->source_columns = (il_columns){0};
    return il_describe(write->connection, write->arena,
                       IL_WRITE_SQL(write, "SELECT * FROM %Q AS _s", from), &work->source_columns,
                       err);
}

/* Runs the model, which happens once. */
static il_status evaluate_into(il_write *write, const il_table *table, il_error *err) {
    struct il_write_work *work = write->work;
    if (work->query)
        return il_table_create(write->connection, table, work->query, &work->source_rows, err);
    return il_load(write->connection, table, write->stream, &work->source_rows, err);
}

/* Refuses rows that the strategy cannot place, and learns which windows they fill. */
static il_status examine_rows(il_write *write, const il_sql *from, il_error *err) {
    struct il_write_work *work = write->work;
    il_time_span span = {0};
    if (is_timed(write)) IL_TRY(il_source_measure_times(write, from, &span, err));
    if (is_incremental(write)) work->rewritten = il_windows_advance(&work->windowing, &span);
    if (is_incremental(write) && !il_write_is_keyed(write))
        work->rewritten =
            il_periods_union(write->arena, work->rewritten,
                             il_windows_take_over(&work->windowing, write->read, write->abandoned));
    if (!il_write_is_keyed(write)) return IL_OK;
    return il_refuse_duplicate_keys(write, from, "the model gives", err);
}

static il_status stage_source(il_write *write, il_error *err) {
    il_table staged = il_write_scratch(write);
    IL_TRY(evaluate_into(write, &staged, err));
    IL_TRY(il_write_analyze(write, &staged, err));
    write->work->source = IL_WRITE_SQL(write, "%T", &staged);
    IL_TRY(il_describe_table(write->connection, write->arena, &staged, &write->work->source_columns,
                             err));
    IL_TRY(il_columns_match(write, err));
    IL_TRY(examine_rows(write, write->work->source, err));
    return il_source_split_deletions(write, err);
}

/* Nothing sees a new private table, so its rows can go straight in and be examined there. */
static bool needs_staging(const il_write *write) {
    return write->target_exists || !write->target_is_private || write->model->delete_when ||
           (!write->work->query && write->work->strategy->add_columns);
}

static il_status prepare(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    if (!write->query && !(write->stream && write->stream->release)) {
        if (write->target_exists) return IL_OK;
        IL_TRY(il_source_from_declarations(write, err));
    }
    if (is_incremental(write)) {
        IL_TRY(describe_source(write, IL_WRITE_SQL(write, "(%Q\n)", work->query), err));
        IL_TRY(il_incremental_narrow(write, err));
    }
    if (!write->target_exists && !write->target_is_private)
        IL_TRY(il_schema_ensure(write->connection, &write->target, err));
    if (needs_staging(write)) return stage_source(write, err);
    if (work->query) return IL_OK;
    work->target_made = true; /* a stream cannot be loaded inside the caller's transaction */
    return evaluate_into(write, &write->target, err);
}

static il_status blame_model(const il_write *write, il_status status, il_error *err) {
    if (status == IL_EDATA || status == IL_EDEFINITION)
        il_error_locate(err, write->model->location);
    return status;
}

il_status il_write_prepare(il_write *write, il_error *err) {
    const il_dialect *dialect = il_connection_dialect(write->connection);
    write->work = IL_NEW(write->arena, struct il_write_work);
    *write->work = (struct il_write_work){
        .dialect = dialect,
        .phrases = &dialect->phrases,
        .strategy = strategies[write->model->strategy],
        .query = write->query,
        .windowing = {write->arena, write->model, write->windows, .now = il_now()},
    };
    return blame_model(write, prepare(write, err), err);
}

static il_status create_from_staged(il_write *write, il_error *err) {
    const il_strategy_unit *strategy = write->work->strategy;
    const il_sql *rows =
        strategy->first_rows ? strategy->first_rows(write) : il_rows_incoming(write);
    return il_table_create(write->connection, &write->target, rows, NULL, err);
}

static il_status create_directly(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    const il_sql *target = IL_WRITE_SQL(write, "%T", &write->target);
    if (work->strategy->add_columns) {
        IL_TRY(describe_source(write, IL_WRITE_SQL(write, "(%Q\n)", work->query), err));
        IL_TRY(il_columns_match(write, err));
        work->query = work->strategy->first_rows(write);
    }
    if (!work->target_made) IL_TRY(evaluate_into(write, &write->target, err));
    if (!il_write_is_keyed(write) && !is_timed(write)) return IL_OK;
    if (!work->strategy->add_columns) {
        IL_TRY(describe_source(write, target, err));
        IL_TRY(il_columns_match(write, err));
    }
    return examine_rows(write, target, err);
}

static il_status create_target(il_write *write, il_error *err) {
    IL_TRY(needs_staging(write) ? create_from_staged(write, err) : create_directly(write, err));
    write->rows.inserted = write->work->source_rows;
    write->changed = true;
    return IL_OK;
}

/* Under a new time_column they would lie in no window, and stay beside the rows that redo them. */
static il_status refuse_timeless_history(il_write *write, il_error *err) {
    const char *name = il_written_find(write, write->model->time_column)->name;
    bool found = false;
    IL_TRY(il_any_row(write, IL_WRITE_SQL(write, "%T WHERE %I IS NULL", &write->target, name),
                      &found, err));
    if (!found) return IL_OK;
    il_error_set(err, IL_EDATA, write->model->location,
                 "the rows carried over have no value in the time_column \"%s\"", name);
    return il_hint(err, "keep the old time_column, or discard the history with --full-refresh");
}

/* Rows carried over from another definition, and those of an external table, were not written under
 * this key. A plain upsert can update a key's every row; the strategies that compare cannot. */
static il_status examine_target(il_write *write, il_error *err) {
    il_strategy strategy = write->model->strategy;
    bool compares =
        write->model->delete_when || (strategy != IL_MERGE && strategy != IL_INCREMENTAL_BY_TIME);
    bool external = write->model->materialise == IL_MATERIALISE_TABLE;
    if (is_incremental(write) && !il_write_is_keyed(write) && write->target_is_private && !external)
        return refuse_timeless_history(write, err);
    if (!il_write_is_keyed(write) || !(external ? compares : write->target_is_private))
        return IL_OK;
    const il_sql *rows = IL_WRITE_SQL(write, "(SELECT * FROM %T%s)", &write->target,
                                      strategy == IL_SCD ? " WHERE _valid_to IS NULL" : "");
    il_status status = il_refuse_duplicate_keys(
        write, rows, external ? "the target table holds" : "the rows carried over have", err);
    if (status != IL_EDATA) return status;
    return il_hint(err, external ? "remove the extra rows from the target, or choose another key"
                                 : "keep the old key, or discard the history with --full-refresh");
}

/* The target's rows would have NULL there, and each would get a twin. */
static il_status refuse_new_key(il_write *write, il_error *err) {
    const struct il_write_work *work = write->work;
    bool has_rows = false;
    for (size_t i = 0; write->model->materialise == IL_MATERIALISE_TABLE && i < work->keys.count;
         i++) {
        if (!il_column_find(work->added, work->keys.items[i])) continue;
        IL_TRY(il_any_row(write, IL_WRITE_SQL(write, "%T", &write->target), &has_rows, err));
        if (!has_rows) break;
        il_error_set(err, IL_EDATA, write->model->location,
                     "the target has rows, but no column for the key \"%s\"", work->keys.items[i]);
        return il_hint(err, "rename or fill that column in the target first");
    }
    return IL_OK;
}

static il_status has_long_key(il_write *write, const il_sql *rows, bool *found, il_error *err) {
    const struct il_write_work *work = write->work;
    bool may_be_long = false;
    for (size_t i = 0; i < work->keys.count; i++) {
        const il_type type =
            il_type_parse(work->dialect, il_written_find(write, work->keys.items[i])->type);
        may_be_long |= !il_type_is_number(type) && !il_type_is_time(type);
    }
    if (!may_be_long || !work->phrases->too_long_to_index) return IL_OK;
    return il_any_row(
        write,
        IL_WRITE_SQL(write, "(%Q) AS _s WHERE %Q", rows,
                     IL_WRITE_SQL(write, work->phrases->too_long_to_index, work->keys)),
        found, err);
}

/* What could refuse the change to a table of our own. */
static il_status make_way(il_write *write, il_error *err) {
    if (write->model->materialise == IL_MATERIALISE_TABLE) return IL_OK;
    bool too_long = false;
    IL_TRY(has_long_key(write, il_rows_incoming(write), &too_long, err));
    if (too_long)
        IL_TRY(
            il_index_drop(write->connection, write->arena, &write->target, write->work->keys, err));
    return write->target_is_private ? il_table_allow_changes(write->connection, &write->target, err)
                                    : IL_OK;
}

static il_status change_target(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    IL_TRY(refuse_new_key(write, err));
    /* Before any row changes: DuckDB 1.5 cannot commit a table that was changed, then altered. */
    IL_TRY(il_columns_evolve(write, err));
    /* A Python model with no rows has found nothing new; it has not said that all keys are gone. */
    if (write->query || work->source_rows || work->deletions || !il_write_is_keyed(write)) {
        IL_TRY(examine_target(write, err));
        IL_TRY(make_way(write, err));
        IL_TRY(work->strategy->apply(write, err));
    }
    if (work->added.count || work->retyped.count) {
        write->changed = true;
        write->touched = NULL;
    } else if (!write->changed) {
        write->touched = IL_WRITE_SQL(write, "SELECT * FROM %T WHERE false", &write->target);
    }
    return IL_OK;
}

/* So that later writes find their rows without reading the table. */
static il_status index_target(il_write *write, il_error *err) {
    const char *index = write->work->phrases->index;
    if (!index || !write->target_is_private || !write->work->written.count) return IL_OK;
    il_strings names = write->work->keys;
    if (!names.count && is_incremental(write))
        IL_PUSH(write->arena, names, il_written_find(write, write->model->time_column)->name);
    if (!names.count) return IL_OK;
    bool too_long = false;
    IL_TRY(has_long_key(write, IL_WRITE_SQL(write, "SELECT * FROM %T", &write->target), &too_long,
                        err));
    if (too_long) return IL_OK;
    IL_TRY(il_executef(write->connection, err, index, &write->target, names));
    return il_write_analyze(write, &write->target, err);
}

il_status il_write_apply(il_write *write, il_error *err) {
    il_status status = write->target_exists ? change_target(write, err) : create_target(write, err);
    if (status == IL_OK) status = index_target(write, err);
    if (status == IL_OK && !write->target_exists &&
        write->model->materialise == IL_MATERIALISE_TABLE)
        status = il_table_allow_changes(write->connection, &write->target, err);
    if (status == IL_OK && is_incremental(write))
        write->covered = il_coverage_format(write->arena, &write->work->windowing.coverage);
    return blame_model(write, status, err);
}

void il_write_finish(il_write *write) {
    if (!write->work) return;
    il_error ignored = {0}; /* what stays goes when the connection closes */
    for (size_t i = 0; i < write->work->scratch.count; i++)
        il_relation_drop(write->connection, &write->work->scratch.items[i], false, &ignored);
    il_error_clear(&ignored);
    write->touched = write->changed_rows = NULL;
    write->work = NULL;
}
