/* The statements that add and replace rows without regard to keys. */
#include "exec/write/work.h"

il_strings il_written_names(const il_write *write) {
    il_strings names = {0};
    for (size_t i = 0; i < write->work->written.count; i++)
        IL_PUSH(write->arena, names, write->work->written.items[i].name);
    return names;
}

const il_sql *il_rows_incoming(const il_write *write) {
    il_sql *query = IL_WRITE_SQL(write, "SELECT");
    const char *separator = " ";
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (!column->value) continue;
        il_sql_append(query, "%s%Q AS %I", separator, column->value, column->name);
        separator = ", ";
    }
    il_sql_append(query, " FROM %Q AS _s", write->work->source);
    return query;
}

const il_sql *il_rows_widened(const il_write *write, const il_sql *rows) {
    il_sql *query = IL_WRITE_SQL(write, "SELECT ");
    for (size_t i = 0; i < write->work->target_columns.count; i++) {
        const il_column *column = &write->work->target_columns.items[i];
        if (i) il_sql_append(query, ", ");
        if (!il_written_find(write, column->name))
            il_sql_append(query, "CAST(NULL AS %s) AS ", column->type);
        il_sql_append(query, "%I", column->name);
    }
    il_sql_append(query, " FROM (%Q) AS _s", rows);
    return query;
}

il_status il_rows_insert(il_write *write, const il_sql *rows, il_error *err) {
    il_strings names = il_written_names(write);
    return il_table_insert(write->connection,
                           IL_WRITE_SQL(write, "INSERT INTO %T (%C) SELECT %C FROM (%Q) AS _s",
                                        &write->target, names, names, rows),
                           err);
}

il_status il_rows_count(il_write *write, const il_sql *condition, int64_t *count, il_error *err) {
    return il_fetch_int(
        write->connection,
        IL_WRITE_SQL(write, "SELECT count(*) AS n FROM %T WHERE %Q", &write->target, condition),
        count, err);
}

il_status il_any_row(il_write *write, const il_sql *from, bool *found, il_error *err) {
    int64_t one = 0;
    IL_TRY(il_fetch_int(write->connection,
                        IL_WRITE_SQL(write, "SELECT 1 AS found FROM %Q LIMIT 1", from), &one, err));
    *found = one != 0;
    return IL_OK;
}

/* Rows that are deleted only to be inserted again would take their children with them. */
static il_status refuse_cascade(il_write *write, const il_sql *condition, il_error *err) {
    const char *child = NULL;
    bool deletes = false;
    IL_TRY(il_table_find_cascade(write->connection, write->arena, &write->target, &child, err));
    if (child)
        IL_TRY(il_any_row(write, IL_WRITE_SQL(write, "%T WHERE %Q", &write->target, condition),
                          &deletes, err));
    if (!deletes) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "replacing the rows of %s would delete or change those of %s, which refers to it",
                 il_table_label(write->arena, &write->target), child);
    return il_hint(
        err, "use the strategy merge or full_merge with a key, which keep the rows that stay");
}

/* One further row of the source meets, and deletes, all that are to go. The source's columns are
 * numbered, so that the condition can mean only the target's. */
static il_status overwrite_by_merge(il_write *write, const il_sql *condition, il_error *err) {
    il_sql *given = IL_WRITE_SQL(write, ""), *absent = IL_WRITE_SQL(write, ""),
           *values = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        il_sql_append(given, ", %I AS _interlace_%d", column->name, (int)i);
        il_sql_append(absent, ", CAST(NULL AS %s)", column->type);
        il_sql_append(values, i ? ", _s._interlace_%d" : "_s._interlace_%d", (int)i);
    }
    return il_executef(
        write->connection, err,
        "MERGE INTO %T AS _t USING (SELECT 0 AS _interlace_old%Q FROM (%Q) AS _s UNION ALL SELECT "
        "1%Q)"
        " AS _s ON _s._interlace_old = CASE WHEN %Q THEN 1 END AND %Q WHEN MATCHED THEN DELETE"
        " WHEN NOT MATCHED AND _s._interlace_old = 0 THEN INSERT (%C) VALUES (%Q)",
        &write->target, given, il_rows_incoming(write), absent, condition, condition,
        il_written_names(write), values);
}

il_status il_rows_overwrite(il_write *write, const il_sql *condition, il_error *err) {
    const struct il_write_work *work = write->work;
    if (write->model->materialise == IL_MATERIALISE_TABLE)
        IL_TRY(refuse_cascade(write, condition, err));
    if (work->phrases->overwrite && work->source_rows)
        return il_executef(write->connection, err, work->phrases->overwrite, &write->target,
                           condition, il_rows_widened(write, il_rows_incoming(write)));
    if (work->source_rows && !il_has_transactions(write->connection))
        return write->rows.deleted ? overwrite_by_merge(write, condition, err)
                                   : il_rows_insert(write, il_rows_incoming(write), err);
    IL_TRY(
        il_executef(write->connection, err, "DELETE FROM %T WHERE %Q", &write->target, condition));
    return work->source_rows ? il_rows_insert(write, il_rows_incoming(write), err) : IL_OK;
}

il_status il_rows_any_new(il_write *write, const il_sql *rows, il_columns columns,
                          const il_sql *condition, bool *found, il_error *err) {
    il_sql *values = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < columns.count; i++) {
        const il_sql *column = IL_WRITE_SQL(write, "%I", columns.items[i].name);
        il_sql_append(values, "%s%Q AS c%d", i ? ", " : "",
                      il_phrase_comparable(column, columns.items[i].type), (int)i);
    }
    const il_sql *fresh = il_phrase_except_all(
        IL_WRITE_SQL(write, "SELECT %Q FROM (%Q) AS _s", values, rows),
        IL_WRITE_SQL(write, "SELECT %Q FROM %T WHERE %Q", values, &write->target, condition),
        il_phrase_numbered(write->arena, write->work->dialect, columns.count));
    return il_any_row(write, IL_WRITE_SQL(write, "(%Q) AS _s", fresh), found, err);
}
