/* hash_merge: an upsert that writes a row only when the hash of its values has changed. */
#include "exec/write/work.h"

enum { COLUMNS_PER_CALL = 50 }; /* Postgres takes 100 arguments */

/* An upstream's own `_hash` gives way to this one. */
static il_status add_columns(il_write *write, il_error *err) {
    if (il_columns_add_own(write, "_hash", write->work->phrases->text_type)->is_key)
        return il_fail(err, IL_EDEFINITION, "\"_hash\" cannot be a key: hash_merge fills it");
    return IL_OK;
}

/* Names and lengths keep any two different rows apart, and sorting makes column order not count.
 * Stored hashes are compared with this, so changing it would rewrite every row. */
static const il_sql *row_hash(const il_write *write) {
    il_strings names = {0};
    for (size_t i = 0; i < write->work->written.count; i++) {
        const il_written *column = &write->work->written.items[i];
        if (column->value && !column->is_key)
            IL_PUSH(write->arena, names, il_lower(write->arena, column->name));
    }
    il_strings_sort(names);
    il_sql *hash = IL_WRITE_SQL(write, "concat('', concat('', ''");
    for (size_t i = 0; i < names.count; i++) {
        const il_written *column = il_written_find(write, names.items[i]);
        const il_sql *text = il_phrase_text(IL_WRITE_SQL(write, "%I", column->name), column->type);
        if (i && i % COLUMNS_PER_CALL == 0) il_sql_append(hash, "), concat(''");
        /* Outside a CASE, DuckDB looks for the repeated text in time quadratic in the columns. */
        il_sql_append(hash,
                      ", CASE WHEN %Q IS NULL THEN %L "
                      "ELSE concat(%L, CAST(length(%Q) AS %s), ':', %Q, ';') END",
                      text, il_format(write->arena, "%s;", names.items[i]),
                      il_format(write->arena, "%s:", names.items[i]), text,
                      write->work->phrases->text_type, text);
    }
    il_sql_append(hash, "))");
    const char *md5 = write->work->phrases->md5;
    return IL_WRITE_SQL(write, md5 ? md5 : "md5(%Q)", hash);
}

static const il_sql *hashed_rows(const il_write *write) {
    return IL_WRITE_SQL(write, "SELECT *, %Q AS _hash FROM (%Q) AS _s", row_hash(write),
                        il_rows_incoming(write));
}

static il_status apply(il_write *write, il_error *err) {
    if (!write->work->source_rows && !write->work->deletions) return IL_OK;
    il_difference difference = {
        .source = hashed_rows(write),
        .target = IL_WRITE_SQL(write, "SELECT * FROM %T", &write->target),
        .changed = IL_WRITE_SQL(write, "(_s._hash IS DISTINCT FROM _t._hash)"),
    };
    /* Rows that are carried over, or repaired, may have been altered since their hash. */
    if (write->target_is_private || write->windows.repair)
        difference.changed =
            IL_WRITE_SQL(write, "(%Q OR %Q)", difference.changed, il_values_differ(write));
    IL_TRY(il_difference_find(write, &difference, err));
    return il_difference_apply(write, &difference, err);
}

const il_strategy_unit il_hash_merge_unit = {add_columns, hashed_rows, apply};
