/* scd: every version of a key is kept, valid over [_valid_from, _valid_to). */
#include "exec/write/work.h"

static il_status add_columns(il_write *write, il_error *err) {
    const char *names[] = {"_valid_from", "_valid_to"};
    const char *type = write->work->phrases->timestamp_type;
    for (size_t i = 0; i < write->model->ignored_columns.count; i++) {
        const il_column *ignored = NULL;
        IL_TRY(il_source_require(write, "ignored column", write->model->ignored_columns.items[i],
                                 &ignored, err));
    }
    if (write->model->time_column) {
        const il_column *time = NULL;
        IL_TRY(il_source_time_column(write, &time, err));
        if (il_type_parse(write->work->dialect, time->type).is_zoned) type = time->type;
    }
    for (size_t i = 0; i < IL_COUNT(names); i++) {
        if (il_written_find(write, names[i])) {
            il_error_set(err, IL_EDEFINITION, write->model->location,
                         "the model has a column \"%s\", which the scd strategy fills", names[i]);
            return il_hint(err, "rename the column in the model, or leave it out");
        }
        type = il_columns_add_own(write, names[i], type)->type;
    }
    return IL_OK;
}

static const char *validity_type(const il_write *write) {
    return il_written_find(write, "_valid_from")->type;
}

static const il_sql *now(const il_write *write) {
    return il_phrase_instant(write->arena, write->work->dialect, write->work->windowing.now,
                             validity_type(write));
}

/* When the version in the row "_s" began. */
static const il_sql *event_time(const il_write *write) {
    if (!write->model->time_column) return now(write);
    const il_written *time = il_written_find(write, write->model->time_column);
    return IL_WRITE_SQL(write, "CAST(%Q AS %s)",
                        il_phrase_time(IL_WRITE_SQL(write, "_s.%I", time->name), time->type),
                        validity_type(write));
}

static const il_sql *first_rows(const il_write *write) {
    return IL_WRITE_SQL(
        write, "SELECT *, %Q AS _valid_from, CAST(NULL AS %s) AS _valid_to FROM (%Q) AS _s",
        event_time(write), validity_type(write), il_rows_incoming(write));
}

/* A row that closes the current version, and one that opens the next, for each change that needs
 * them. No change is dated before its key's history ends, so versions never overlap. */
static const il_sql *steps(const il_write *write, const il_sql *changes) {
    il_strings keys = write->work->keys;
    return IL_WRITE_SQL(
        write,
        "SELECT _s.*, _steps._interlace_step,"
        " %Q"
        " AS _valid_from FROM (%Q) AS _s"
        " LEFT JOIN (SELECT %C, max(coalesce(_valid_to, _valid_from)) AS _interlace_end"
        " FROM (%Q) AS _t GROUP BY %C) AS _history ON %Q"
        " CROSS JOIN (VALUES ('close', 'new'), ('open', 'vanished'))"
        " AS _steps(_interlace_step, _interlace_unless) WHERE _s.%s <> _steps._interlace_unless",
        il_phrase_greatest(IL_WRITE_SQL(write, "coalesce(%Q, %Q)", event_time(write), now(write)),
                           IL_WRITE_SQL(write, "_history._interlace_end")),
        changes, keys, il_rows_with_keys(write, changes), keys,
        il_keys_match(write, "_s", "_history"), IL_CHANGE_COLUMN);
}

static il_status apply(il_write *write, il_error *err) {
    il_difference difference = {
        .source = il_rows_incoming(write),
        .target = IL_WRITE_SQL(write, "SELECT * FROM %T WHERE _valid_to IS NULL", &write->target),
        .changed = il_values_differ(write),
        .finds_vanished = il_write_is_whole(write) && !write->model->keeps_vanished,
    };
    IL_TRY(il_difference_find(write, &difference, err));
    write->rows.inserted = difference.counts.inserted + difference.counts.updated;
    write->rows.updated = difference.counts.updated + difference.counts.deleted;
    write->changed = write->rows.inserted || write->rows.updated;
    if (!write->changed) return IL_OK;
    const il_sql *changes = IL_WRITE_SQL(write, "SELECT * FROM %T", &difference.changes);
    write->touched = il_rows_with_keys(write, changes);
    IL_TRY(il_trace_rewrite(write, write->touched, err));
    il_strings names = il_written_names(write);
    names.count--; /* _valid_to is last, and stays NULL */
    il_sql *values = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < names.count; i++)
        il_sql_append(values, i ? ", _s.%I" : "_s.%I", names.items[i]);
    /* The step is matched by an equality, which keeps the join a hash join. */
    return il_executef(write->connection, err,
                       "MERGE INTO %T AS _t USING (%Q) AS _s ON %Q"
                       " AND _s._interlace_step = CASE WHEN _t._valid_to IS NULL THEN 'close' END"
                       " WHEN MATCHED THEN UPDATE SET _valid_to = _s._valid_from"
                       " WHEN NOT MATCHED THEN INSERT (%C) VALUES (%Q)",
                       &write->target, steps(write, changes), il_keys_match(write, "_s", "_t"),
                       names, values);
}

const il_strategy_unit il_scd_unit = {add_columns, first_rows, apply};
