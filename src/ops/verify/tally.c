#include "ops/verify/tally.h"

#include "exec/column_types.h"
#include "exec/times.h"
#include "sql/phrases.h"

typedef enum side { STORED, FRESH } side;

#define SQL(pairing, ...)                                                                          \
    il_sql_format((pairing)->arena, il_connection_dialect((pairing)->connection), __VA_ARGS__)

enum { SINGLE_PRECISION_BITS = 24 };

static bool is_incremental(const il_pairing *pairing) {
    return pairing->model->strategy == IL_INCREMENTAL_BY_TIME;
}

static il_type type_of(const il_pairing *pairing, const char *type) {
    return il_type_parse(il_connection_dialect(pairing->connection), type);
}

/* NULL where the stored table lacks it. */
static const il_column *column_on(const il_pairing *pairing, side which, const char *name) {
    return il_column_find(which == FRESH ? pairing->fresh_columns : pairing->stored_columns, name);
}

/* The type in which both sides of a column are compared; NULL for their texts. */
static const char *common_type(const il_pairing *pairing, const il_column *fresh) {
    const il_dialect *dialect = il_connection_dialect(pairing->connection);
    const il_column *stored = column_on(pairing, STORED, fresh->name);
    if (!stored) return fresh->type;
    const char *wide = il_type_widen(pairing->arena, dialect, stored->type, fresh->type);
    if (wide) return wide;
    const il_type kept = type_of(pairing, stored->type), met = type_of(pairing, fresh->type);
    if (il_type_is_number(kept) && il_type_is_number(met)) return dialect->phrases.double_type;
    if (il_type_is_time(kept) && il_type_is_time(met))
        return kept.family == IL_TYPE_DATE ? fresh->type : stored->type;
    /* A table that is written in place keeps the fields that the model no longer gives. */
    const bool nested = kept.family == IL_TYPE_NESTED && met.family == IL_TYPE_NESTED;
    return nested && il_model_accumulates(pairing->model) ? stored->type : NULL;
}

/* The relative difference that another order of summation can make to a column, or NULL. */
static const char *noise_of(const il_pairing *pairing, const il_column *fresh) {
    const il_type type = type_of(pairing, fresh->type);
    const char *common = common_type(pairing, fresh);
    if (!pairing->sums_floats || type.family != IL_TYPE_FLOAT || !common ||
        il_strings_have(pairing->key, fresh->name))
        return NULL;
    return type.bits > SINGLE_PRECISION_BITS ? "1e-11" : "1e-5";
}

static const il_sql *compared_value(const il_pairing *pairing, side which, const il_column *fresh) {
    const il_column *own = column_on(pairing, which, fresh->name);
    const char *type = common_type(pairing, fresh);
    const il_sql *value = own ? SQL(pairing, "%I", own->name) : SQL(pairing, "NULL");
    if (own && !type) {
        type = value->dialect->phrases.text_type;
        value = il_phrase_text(value, own->type);
    } else if (!own || !il_equal(own->type, type)) {
        value = SQL(pairing, "CAST(%Q AS %s)", value, type);
    }
    /* Keys are matched as a write matches them. */
    if (pairing->model->key.count && il_strings_have(pairing->key, fresh->name))
        return il_phrase_equatable(value, type);
    return noise_of(pairing, fresh) ? value : il_phrase_comparable(value, type);
}

/* A side's rows: their window as `w`, and their values as c0, c1 and so on. */
static const il_sql *rows_of(const il_pairing *pairing, side which) {
    il_arena *arena = pairing->arena;
    const il_dialect *dialect = il_connection_dialect(pairing->connection);
    const il_column *time =
        is_incremental(pairing) ? column_on(pairing, which, pairing->model->time_column) : NULL;
    il_sql *sql = SQL(pairing, "SELECT %Q AS w",
                      time ? il_time_rounded(arena, dialect, *time, pairing->model->interval)
                           : SQL(pairing, "0"));
    for (size_t i = 0; i < pairing->fresh_columns.count; i++)
        il_sql_append(sql, ", %Q AS c%d",
                      compared_value(pairing, which, &pairing->fresh_columns.items[i]), (int)i);
    il_sql_append(sql, " FROM %T", which == FRESH ? &pairing->fresh : &pairing->stored);
    if (time)
        il_sql_append(sql, " WHERE %I IS NOT NULL AND %Q", time->name,
                      il_time_within(arena, dialect, *time, pairing->scope));
    else if (which == STORED && pairing->is_versioned)
        il_sql_append(sql, " WHERE _valid_to IS NULL");
    return sql;
}

static int key_position(const il_pairing *pairing, size_t part) {
    return (int)(column_on(pairing, FRESH, pairing->key.items[part]) -
                 pairing->fresh_columns.items);
}

/* The stored rows whose key a fresh row has, or else those whose key none has. */
static const il_sql *stored_by_key(const il_pairing *pairing, bool present) {
    il_sql *sql = SQL(pairing, "SELECT * FROM (%Q) AS _t WHERE %sEXISTS (SELECT 1 FROM (%Q) AS _s",
                      rows_of(pairing, STORED), present ? "" : "NOT ", rows_of(pairing, FRESH));
    for (size_t i = 0; i < pairing->key.count; i++) {
        const int at = key_position(pairing, i);
        il_sql_append(sql, i ? " AND " : " WHERE ");
        il_sql_append(sql, sql->dialect->phrases.same, SQL(pairing, "_s.c%d", at),
                      SQL(pairing, "_t.c%d", at));
    }
    il_sql_append(sql, ")");
    return sql;
}

/* Fresh rows have the weight 1, and stored ones -1. */
static const il_sql *weighed_rows(const il_pairing *pairing) {
    return SQL(pairing,
               "SELECT 1 AS weight, _f.* FROM (%Q) AS _f UNION ALL SELECT -1, _p.* FROM (%Q) AS _p",
               rows_of(pairing, FRESH),
               pairing->keeps_absent_keys ? stored_by_key(pairing, true)
                                          : rows_of(pairing, STORED));
}

/* ", c0, c2": the columns that have noise, or else the others. */
static const char *column_list(const il_pairing *pairing, bool noisy) {
    il_buf list = il_buf_new(pairing->arena);
    for (size_t i = 0; i < pairing->fresh_columns.count; i++)
        if ((noise_of(pairing, &pairing->fresh_columns.items[i]) != NULL) == noisy)
            il_buf_printf(&list, ", c%zu", i);
    return list.text;
}

/* These two give rows of `w`, `missing` and `extra`. */
static const il_sql *exact_differences(const il_pairing *pairing) {
    return SQL(pairing,
               "SELECT w, greatest(sum(weight), 0) AS missing, greatest(-sum(weight), 0) AS extra"
               " FROM (%Q) AS _u GROUP BY w%s%s HAVING sum(weight) <> 0",
               weighed_rows(pairing), column_list(pairing, false), column_list(pairing, true));
}

/* Rounding would split close values at its steps. Instead, rows that agree in their exact columns
 * pair off in the order of the others. */
static const il_sql *differences_beyond_noise(const il_pairing *pairing) {
    il_sql *agree = SQL(pairing, "count(*) = 2");
    for (int i = 0; i < (int)pairing->fresh_columns.count; i++) {
        const char *noise = noise_of(pairing, &pairing->fresh_columns.items[i]);
        if (!noise) continue;
        const il_sql *low = SQL(pairing, "min(c%d)", i), *high = SQL(pairing, "max(c%d)", i);
        il_sql_append(agree,
                      " AND (count(c%d) = 0 OR (count(c%d) = 2 AND (%Q = %Q"
                      " OR %Q - %Q < %s * least(abs(%Q), abs(%Q)))))",
                      i, i, low, high, high, low, noise, low, high);
    }
    const char *exact = column_list(pairing, false);
    return SQL(pairing,
               "SELECT w, greatest(max(weight), 0) AS missing, greatest(-min(weight), 0) AS extra"
               " FROM (SELECT _u.*, row_number() OVER (PARTITION BY weight, w%s ORDER BY w%s)"
               " AS place FROM (%Q) AS _u) AS _r GROUP BY place, w%s HAVING NOT (%Q)",
               exact, column_list(pairing, true), weighed_rows(pairing), exact, agree);
}

static il_status count_by_window(const il_pairing *pairing, const il_sql *differences,
                                 il_mismatches *found, il_error *err) {
    const il_interval interval = pairing->model->interval;
    il_rows rows = {0};
    IL_TRY(il_fetch(pairing->connection, pairing->arena,
                    SQL(pairing,
                        "SELECT w, sum(missing) AS missing, sum(extra) AS extra FROM (%Q) AS _d"
                        " WHERE w IS NOT NULL GROUP BY w ORDER BY w",
                        differences),
                    &rows, err));
    *found = (il_mismatches){0};
    for (size_t row = 0; row < rows.count; row++) {
        int64_t numbers[3] = {0};
        for (size_t i = 0; i < IL_COUNT(numbers); i++)
            if (!il_parse_int(il_cell(&rows, row, i), &numbers[i]))
                return il_fail(err, IL_EENGINE, "\"%s\" is no number", il_cell(&rows, row, i));
        il_period window = {IL_NO_START, IL_NO_END};
        if (is_incremental(pairing))
            window = (il_period){il_window_start(numbers[0], interval),
                                 il_window_end(numbers[0], interval)};
        if (!found->count || found->items[found->count - 1].window.start != window.start)
            IL_PUSH(pairing->arena, *found, {window});
        found->items[found->count - 1].missing += numbers[1];
        found->items[found->count - 1].extra += numbers[2];
    }
    return IL_OK;
}

il_status il_tally_mismatches(const il_pairing *pairing, il_mismatches *found, il_error *err) {
    IL_TRY(count_by_window(pairing, exact_differences(pairing), found, err));
    if (!found->count || !*column_list(pairing, true)) return IL_OK;
    return count_by_window(pairing, differences_beyond_noise(pairing), found, err);
}

static il_status count_rows(const il_pairing *pairing, const il_sql *query, int64_t *rows,
                            il_error *err) {
    return il_fetch_int(pairing->connection,
                        SQL(pairing, "SELECT count(*) AS n FROM (%Q) AS _c", query), rows, err);
}

il_status il_tally_absent_keys(const il_pairing *pairing, int64_t *rows, il_error *err) {
    return count_rows(pairing, stored_by_key(pairing, false), rows, err);
}

il_status il_tally_repeated_keys(const il_pairing *pairing, int64_t *keys, il_error *err) {
    il_sql *sql = SQL(pairing, "SELECT 1 AS one FROM (%Q) AS _s", rows_of(pairing, FRESH));
    for (size_t i = 0; i < pairing->key.count; i++)
        il_sql_append(sql, i ? ", c%d" : " GROUP BY c%d", key_position(pairing, i));
    il_sql_append(sql, " HAVING count(*) > 1");
    return count_rows(pairing, sql, keys, err);
}
