/* The statements that the strategies with a key share. */
#include "exec/write/overwriting.h"
#include "exec/write/work.h"

static const il_sql *column_of(const il_write *write, const char *alias, const il_written *column) {
    return il_phrase_column(write->arena, write->work->dialect, alias, column->name);
}

const il_sql *il_keys_match(const il_write *write, const char *left, const char *right) {
    il_sql *match = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (!column->is_key) continue;
        if (match->buf.length) il_sql_append(match, " AND ");
        /* Plain equality lets an engine use its indexes and statistics. */
        const il_sql *one = column_of(write, left, column),
                     *other = column_of(write, right, column);
        if (column->has_nulls)
            il_sql_append(match, "%Q", il_phrase_same(one, other, column->type));
        else
            il_sql_append(match, "%Q = %Q", one, other);
    }
    return match;
}

const il_sql *il_values_differ(const il_write *write) {
    il_sql *differ = IL_WRITE_SQL(write, "(false");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (column->is_key || !column->value ||
            il_strings_have(write->model->ignored_columns, column->name))
            continue;
        il_sql_append(differ, " OR (%Q IS DISTINCT FROM %Q)",
                      il_phrase_comparable(column_of(write, "_s", column), column->type),
                      il_phrase_comparable(column_of(write, "_t", column), column->type));
    }
    il_sql_append(differ, ")");
    return differ;
}

const il_sql *il_rows_with_keys(const il_write *write, const il_sql *rows) {
    return IL_WRITE_SQL(write,
                        "SELECT * FROM %T AS _t WHERE EXISTS (SELECT 1 FROM (%Q) AS _s WHERE %Q)",
                        &write->target, rows, il_keys_match(write, "_s", "_t"));
}

const il_sql *il_rows_upserted(const il_write *write, const il_sql *rows) {
    bool writes_whole_rows = write->work->written.count == write->work->target_columns.count;
    return writes_whole_rows ? il_rows_widened(write, rows) : il_rows_with_keys(write, rows);
}

il_status il_upsert(il_write *write, const il_sql *rows, const char *first_action, il_error *err) {
    IL_TRY(il_clear_for_overwriting(write, rows, err));
    il_sql *assignments = IL_WRITE_SQL(write, ""), *values = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        il_sql_append(values, i ? ", _s.%I" : "_s.%I", column->name);
        if (column->is_key) continue;
        il_sql_append(assignments, "%s%I = _s.%I",
                      assignments->buf.length ? ", " : " WHEN MATCHED THEN UPDATE SET ",
                      column->name, column->name);
    }
    return il_executef(write->connection, err,
                       "MERGE INTO %T AS _t USING (%Q) AS _s ON %Q %s%Q"
                       " WHEN NOT MATCHED THEN INSERT (%C) VALUES (%Q)",
                       &write->target, rows, il_keys_match(write, "_s", "_t"), first_action,
                       assignments, il_written_names(write), values);
}

static const il_sql *vanished_rows(const il_write *write, const il_difference *difference) {
    il_sql *query = IL_WRITE_SQL(write, "SELECT ");
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (column->is_key)
            il_sql_append(query, "_t.%I, ", column->name);
        else if (column->value)
            il_sql_append(query, "CAST(NULL AS %s), ", column->type);
    }
    il_sql_append(query,
                  "'vanished' FROM (%Q) AS _t WHERE NOT EXISTS (SELECT 1 FROM (%Q) AS _s WHERE %Q)",
                  difference->target, difference->source, il_keys_match(write, "_s", "_t"));
    if (write->work->deletions)
        il_sql_append(query, " AND NOT EXISTS (SELECT 1 FROM (%Q) AS _s WHERE %Q)",
                      write->work->deletions, il_keys_match(write, "_s", "_t"));
    return query;
}

static const il_sql *deleted_rows(const il_write *write, const il_difference *difference) {
    return IL_WRITE_SQL(write,
                        "SELECT _s.*%s, 'vanished' FROM (%Q) AS _s WHERE EXISTS (SELECT 1 FROM "
                        "(%Q) AS _t WHERE %Q)",
                        write->model->strategy == IL_HASH_MERGE ? ", NULL" : "",
                        write->work->deletions, difference->target,
                        il_keys_match(write, "_s", "_t"));
}

/* A vanished key can be NULL where no key of the source is, so that is looked at again. */
static il_status count_changes(il_write *write, il_difference *difference, il_error *err) {
    const char *changes[] = {"new", "changed", "vanished"};
    int64_t *counts[] = {&difference->counts.inserted, &difference->counts.updated,
                         &difference->counts.deleted};
    il_strings keys = write->work->keys;
    il_sql *query = IL_WRITE_SQL(write, "SELECT ");
    for (size_t i = 0; i < IL_COUNT(changes); i++)
        il_sql_append(query, "%scount(CASE WHEN %s = %L THEN 1 END) AS %s_rows", i ? ", " : "",
                      IL_CHANGE_COLUMN, changes[i], changes[i]);
    for (size_t i = 0; i < keys.count; i++)
        il_sql_append(query, ", count(*) - count(%I) AS nulls_%d", keys.items[i], (int)i);
    il_sql_append(query, " FROM %T", &difference->changes);
    il_rows rows = {0};
    IL_TRY(il_fetch(write->connection, write->arena, query, &rows, err));
    for (size_t i = 0; i < IL_COUNT(counts); i++) il_parse_int(il_cell(&rows, 0, i), counts[i]);
    for (size_t i = 0; i < keys.count; i++)
        il_written_find(write, keys.items[i])->has_nulls =
            !il_equal(il_cell(&rows, 0, IL_COUNT(counts) + i), "0");
    return IL_OK;
}

il_status il_difference_find(il_write *write, il_difference *difference, il_error *err) {
    il_sql *query = IL_WRITE_SQL(
        write,
        "SELECT _s.*, CASE WHEN _t._interlace_found IS NULL THEN 'new' ELSE 'changed' END AS %s"
        " FROM (%Q) AS _s LEFT JOIN (SELECT *, 1 AS _interlace_found FROM (%Q) AS _t) AS _t ON %Q"
        " WHERE _t._interlace_found IS NULL OR %Q",
        IL_CHANGE_COLUMN, difference->source, difference->target, il_keys_match(write, "_s", "_t"),
        difference->changed);
    if (difference->finds_vanished)
        il_sql_append(query, " UNION ALL %Q", vanished_rows(write, difference));
    if (write->work->deletions)
        il_sql_append(query, " UNION ALL %Q", deleted_rows(write, difference));
    difference->changes = il_write_scratch(write);
    IL_TRY(il_table_create(write->connection, &difference->changes, query, NULL, err));
    IL_TRY(il_write_analyze(write, &difference->changes, err));
    return count_changes(write, difference, err);
}

il_status il_difference_apply(il_write *write, const il_difference *difference, il_error *err) {
    const il_sql *all = IL_WRITE_SQL(write, "SELECT * FROM %T", &difference->changes);
    const il_sql *kept = IL_WRITE_SQL(write, "%Q WHERE %s <> 'vanished'", all, IL_CHANGE_COLUMN);
    il_row_counts counts = difference->counts;
    write->rows = counts;
    write->changed = counts.inserted || counts.updated || counts.deleted;
    write->touched = il_rows_upserted(write, kept);
    il_table pairs;
    if (write->traces_changes && write->changed)
        IL_TRY(il_trace_upsert(write, all, IL_WRITE_SQL(write, "true"),
                               IL_WRITE_SQL(write, "_s.%s <> 'vanished'", IL_CHANGE_COLUMN), &pairs,
                               err));
    if (counts.deleted && !il_has_transactions(write->connection))
        return il_upsert(write, all,
                         "WHEN MATCHED AND _s." IL_CHANGE_COLUMN " = 'vanished' THEN DELETE", err);
    /* Apart, because DuckLake cannot both update and delete in one MERGE. */
    if (counts.deleted)
        IL_TRY(il_executef(write->connection, err,
                           "DELETE FROM %T AS _t USING (%Q WHERE %s = 'vanished') AS _s WHERE %Q",
                           &write->target, all, IL_CHANGE_COLUMN,
                           il_keys_match(write, "_s", "_t")));
    if (counts.updated) return il_upsert(write, kept, "", err);
    return counts.inserted ? il_rows_insert(write, kept, err) : IL_OK;
}
