/* The rows that a write changes, as they were and as they are, for the readers' windows. */
#include "exec/write/work.h"

/* The target's columns that are asked for. */
static il_columns traced_columns(const il_write *write) {
    il_columns traced = {0};
    for (size_t i = 0; i < write->work->target_columns.count; i++) {
        const il_column *column = &write->work->target_columns.items[i];
        if (il_strings_have(write->traced_columns, column->name))
            IL_PUSH(write->arena, traced, *column);
    }
    return traced;
}

static const il_sql *either_side(const il_write *write, const il_table *pairs, const char *side,
                                 const char *condition) {
    const il_columns traced = traced_columns(write);
    il_sql *rows = IL_WRITE_SQL(write, "SELECT _interlace_found");
    for (size_t i = 0; i < traced.count; i++)
        il_sql_append(rows, ", %s_%d AS %I", side, (int)i, traced.items[i].name);
    il_sql_append(rows, " FROM %T%s", pairs, condition);
    return rows;
}

il_status il_trace_upsert(il_write *write, const il_sql *rows, const il_sql *differs,
                          const il_sql *stays, il_table *pairs, il_error *err) {
    const il_columns traced = traced_columns(write);
    il_sql *query =
        IL_WRITE_SQL(write, "SELECT _t._interlace_found, %Q AS _interlace_stays", stays);
    for (size_t i = 0; i < traced.count; i++) {
        const char *name = traced.items[i].name;
        il_sql_append(query, ", _t.%I AS old_%d, %s.%I AS new_%d", name, (int)i,
                      il_written_find(write, name) ? "_s" : "_t", name, (int)i);
    }
    il_sql_append(query,
                  " FROM (%Q) AS _s LEFT JOIN (SELECT *, 1 AS _interlace_found FROM %T) AS _t ON %Q"
                  " WHERE _t._interlace_found IS NULL OR %Q",
                  rows, &write->target, il_keys_match(write, "_s", "_t"), differs);
    *pairs = il_write_scratch(write);
    write->changed_rows = IL_WRITE_SQL(
        write, "%Q UNION ALL %Q", either_side(write, pairs, "new", " WHERE _interlace_stays"),
        either_side(write, pairs, "old", " WHERE _interlace_found IS NOT NULL"));
    return il_table_create(write->connection, pairs, query, NULL, err);
}

il_status il_trace_rewrite(il_write *write, const il_sql *rows, il_error *err) {
    if (!write->traces_changes) return IL_OK;
    const il_table before = il_write_scratch(write);
    IL_TRY(il_table_create(write->connection, &before, rows, NULL, err));
    const il_columns all = write->work->target_columns, traced = traced_columns(write);
    il_sql *shown = IL_WRITE_SQL(write, ""), *groups = IL_WRITE_SQL(write, "");
    for (size_t i = 0; i < all.count; i++)
        il_sql_append(
            groups, i ? ", %Q" : "%Q",
            il_phrase_comparable(IL_WRITE_SQL(write, "%I", all.items[i].name), all.items[i].type));
    for (size_t i = 0; i < traced.count; i++) il_sql_append(shown, ", %I", traced.items[i].name);
    write->changed_rows = IL_WRITE_SQL(
        write,
        "SELECT sum(_interlace_side) AS _interlace_found%Q FROM (SELECT *, 1 AS _interlace_side"
        " FROM (%Q) AS _s UNION ALL SELECT *, -1 FROM %T) AS _s"
        " GROUP BY %Q%Q HAVING sum(_interlace_side) <> 0",
        shown, rows, &before, groups, shown);
    return IL_OK;
}
