#include "ops/compare.h"

#include <string.h>

#include "engine/catalog.h"
#include "exec/column_types.h"
#include "ops/rows.h"
#include "sql/phrases.h"

typedef enum difference { ONLY_LEFT, ONLY_RIGHT, CHANGED, DIFFERENCE_KINDS } difference;

static const char *const difference_names[] = {"only_left", "only_right", "changed"};

typedef struct shared_column {
    const il_column *sides[2];
    bool as_text; /* its two types cannot be compared directly */
    bool is_key;
} shared_column;

typedef struct comparing {
    const il_comparison *request;
    il_arena *arena;
    const il_dialect *dialect;
    IL_VEC(shared_column) columns;
    bool keyed;
    il_value *result;
} comparing;

#define SQL(work, ...) il_sql_format((work)->arena, (work)->dialect, __VA_ARGS__)

static const il_table *table_of(const comparing *work, int side) {
    return side ? &work->request->right : &work->request->left;
}

static void list_own_columns(il_value *list, il_columns own, il_columns other) {
    for (size_t i = 0; i < own.count; i++) {
        if (il_column_find(other, own.items[i].name)) continue;
        il_value *column = il_add_object(list);
        il_put_string(column, "name", own.items[i].name);
        il_put_string(column, "type", own.items[i].type);
    }
}

static bool are_comparable(const comparing *work, const char *left, const char *right) {
    const il_type first = il_type_parse(work->dialect, left),
                  second = il_type_parse(work->dialect, right);
    return (il_type_is_number(first) && il_type_is_number(second)) ||
           (il_type_is_time(first) && il_type_is_time(second)) ||
           il_type_widen(work->arena, work->dialect, left, right);
}

static bool compare_columns(comparing *work, il_columns left, il_columns right) {
    il_value *columns = il_put_object(work->result, "columns");
    list_own_columns(il_put_list(columns, "only_left"), left, right);
    list_own_columns(il_put_list(columns, "only_right"), right, left);
    il_value *retyped = il_put_list(columns, "retyped");
    for (const il_column *mine = left.items; mine < left.items + left.count; mine++) {
        const il_column *theirs = il_column_find(right, mine->name);
        if (!theirs) continue;
        bool same_type = il_equal(mine->type, theirs->type);
        /* To an engine, 30 days equal 1 month. */
        bool as_text = same_type ? strcasestr(mine->type, "interval") != NULL
                                 : !are_comparable(work, mine->type, theirs->type);
        IL_PUSH(work->arena, work->columns, {{mine, theirs}, as_text});
        if (same_type) continue;
        il_value *column = il_add_object(retyped);
        il_put_string(column, "name", mine->name);
        il_put_string(column, "left", mine->type);
        il_put_string(column, "right", theirs->type);
    }
    return work->columns.count == left.count && left.count == right.count && !il_size(retyped);
}

/* One side's shared columns, as c0, c1 and so on. */
static il_sql *select_side(const comparing *work, int side) {
    il_sql *sql = SQL(work, "SELECT ");
    for (size_t i = 0; i < work->columns.count; i++) {
        const il_column *column = work->columns.items[i].sides[side];
        const il_sql *value = SQL(work, "%I", column->name);
        il_sql_append(sql, "%s%Q AS c%d", i ? ", " : "",
                      work->columns.items[i].as_text ? il_phrase_text(value, column->type)
                                                     : il_phrase_equatable(value, column->type),
                      (int)i);
    }
    il_sql_append(sql, " FROM %T", table_of(work, side));
    return sql;
}

/* The columns that rows are grouped by: the key, or without one all. */
static const char *grouping(const comparing *work) {
    il_strings names = {0};
    for (size_t i = 0; i < work->columns.count; i++)
        if (!work->keyed || work->columns.items[i].is_key)
            IL_PUSH(work->arena, names, il_format(work->arena, "c%zu", i));
    return il_join(work->arena, names, ", ");
}

static il_status find_key(comparing *work, const il_columns sides[2], il_error *err) {
    il_strings key = work->request->key;
    for (size_t i = 0; i < key.count; i++) {
        for (int side = 0; side < 2; side++) {
            if (il_column_find(sides[side], key.items[i])) continue;
            if (!work->request->key_is_required) return IL_OK;
            il_error_set(err, IL_ENOTFOUND, (il_location){0}, "%s has no column \"%s\"",
                         work->request->labels[side], key.items[i]);
            return il_hint_columns(err, sides[side], key.items[i]);
        }
    }
    for (size_t i = 0; i < work->columns.count; i++)
        work->columns.items[i].is_key = il_strings_have(key, work->columns.items[i].sides[0]->name);
    work->keyed = key.count > 0;
    return IL_OK;
}

static il_status drop_repeating_key(comparing *work, il_error *err) {
    for (int side = 0; side < 2 && work->keyed; side++) {
        int64_t repeats = 0;
        IL_TRY(il_fetch_int(
            work->request->connection,
            SQL(work, "SELECT 1 AS n FROM (%Q) AS s GROUP BY %s HAVING count(*) > 1 LIMIT 1",
                select_side(work, side), grouping(work)),
            &repeats, err));
        if (!repeats) continue;
        work->keyed = false;
        il_put_string(work->result, "note",
                      il_format(work->arena, "the key (%s) repeats, so whole rows are compared",
                                il_join(work->arena, work->request->key, ", ")));
    }
    return IL_OK;
}

/* Of a column of select_side. Where the engine has no cast to text for every type, it has a phrase.
 */
static const il_sql *shown_text(const comparing *work, size_t index) {
    const il_sql *value = SQL(work, "c%d", (int)index);
    return work->dialect->phrases.text && !work->columns.items[index].as_text
               ? il_phrase_text(value, work->columns.items[index].sides[0]->type)
               : il_phrase_cast(value, work->dialect->phrases.text_type);
}

/* A row for each key that differs: its kind and weight, and each column's text on the left (l0...)
 * and on the right (r0...). Grouping pairs NULL keys up, and needs no join. */
static il_sql *differences(const comparing *work) {
    const il_sql *left = select_side(work, 0), *right = select_side(work, 1);
    const il_sql *names = il_phrase_numbered(work->arena, work->dialect, work->columns.count);
    il_sql *sql = SQL(work,
                      "SELECT CASE WHEN min(side) = max(side) THEN min(side) ELSE %d END AS kind,"
                      " CASE WHEN min(side) = max(side) THEN count(*) ELSE 1 END AS weight, %s",
                      CHANGED, grouping(work));
    for (size_t i = 0; i < work->columns.count; i++) {
        const il_sql *text = shown_text(work, i);
        il_sql_append(sql,
                      ", max(CASE WHEN side = 0 THEN %Q END) AS l%d,"
                      " max(CASE WHEN side = 1 THEN %Q END) AS r%d",
                      text, (int)i, text, (int)i);
    }
    il_sql_append(sql,
                  " FROM (SELECT 0 AS side, l.* FROM (%Q) AS l UNION ALL"
                  " SELECT 1 AS side, r.* FROM (%Q) AS r) AS d GROUP BY %s",
                  il_phrase_except_all(left, right, names),
                  il_phrase_except_all(right, left, names), grouping(work));
    return sql;
}

static int64_t cell_number(const il_rows *rows, size_t column) {
    int64_t number = 0;
    const char *text = il_cell(rows, 0, column);
    return text && il_parse_int(text, &number) ? number : 0;
}

static il_status count_differences(const comparing *work, il_value *counts, int64_t *total,
                                   il_error *err) {
    il_sql *sql = SQL(work, "SELECT ");
    for (int kind = 0; kind < DIFFERENCE_KINDS; kind++)
        il_sql_append(sql, "%sCAST(sum(CASE WHEN kind = %d THEN weight END) AS BIGINT) AS k%d",
                      kind ? ", " : "", kind, kind);
    for (int i = 0; i < (int)work->columns.count; i++)
        il_sql_append(sql,
                      ", count(CASE WHEN kind = %d AND l%d IS DISTINCT FROM r%d THEN 1 END) AS n%d",
                      CHANGED, i, i, i);
    il_sql_append(sql, " FROM (%Q) AS g", differences(work));
    il_rows rows = {0};
    IL_TRY(il_fetch(work->request->connection, work->arena, sql, &rows, err));
    for (size_t kind = 0; kind < DIFFERENCE_KINDS; kind++) {
        il_put_int(counts, difference_names[kind], cell_number(&rows, kind));
        *total += cell_number(&rows, kind);
    }
    il_value *by_column = il_put_object(work->result, "changed_columns");
    for (size_t i = 0; i < work->columns.count; i++) {
        int64_t count = cell_number(&rows, DIFFERENCE_KINDS + i);
        if (count) il_put_int(by_column, work->columns.items[i].sides[0]->name, count);
    }
    return IL_OK;
}

/* Sampled rows are the kind, then each column's two sides. */
static const char *sampled_text(const il_rows *rows, size_t row, size_t column, int side) {
    return il_cell(rows, row, 1 + 2 * column + (size_t)side);
}

static il_value *sampled(const comparing *work, const il_rows *rows, size_t row, size_t column,
                         int side) {
    return il_typed_cell(work->arena, work->dialect, work->columns.items[column].sides[side]->type,
                         sampled_text(rows, row, column, side));
}

static void add_changed_values(const comparing *work, il_value *list, const il_rows *rows,
                               size_t row) {
    for (size_t i = 0; i < work->columns.count; i++) {
        if (il_equal(sampled_text(rows, row, i, 0), sampled_text(rows, row, i, 1))) continue;
        il_value *cells = il_add(list, il_list(work->arena));
        for (size_t k = 0; k < work->columns.count; k++)
            if (work->columns.items[k].is_key) il_add(cells, sampled(work, rows, row, k, 0));
        il_add_string(cells, work->columns.items[i].sides[0]->name);
        for (int side = 0; side < 2; side++) il_add(cells, sampled(work, rows, row, i, side));
    }
}

static il_value *new_sample(const comparing *work, difference kind) {
    static const char *const value_columns[] = {"column", "left", "right"};
    il_value *sample = il_object(work->arena), *names = il_put_list(sample, "columns");
    for (size_t i = 0; i < work->columns.count; i++)
        if (kind != CHANGED || work->columns.items[i].is_key)
            il_add_string(names, work->columns.items[i].sides[0]->name);
    for (size_t i = 0; kind == CHANGED && i < IL_COUNT(value_columns); i++)
        il_add_string(names, value_columns[i]);
    il_put_list(sample, "rows");
    return sample;
}

static il_status sample_differences(const comparing *work, il_error *err) {
    il_sql *sql = SQL(work, "SELECT kind");
    for (int i = 0; i < (int)work->columns.count; i++) il_sql_append(sql, ", l%d, r%d", i, i);
    il_sql_append(sql,
                  " FROM (SELECT g.*, row_number() OVER (PARTITION BY kind ORDER BY %s) AS place"
                  " FROM (%Q) AS g) AS p WHERE place <= %D ORDER BY place",
                  grouping(work), differences(work), work->request->samples);
    il_rows rows = {0};
    IL_TRY(il_fetch(work->request->connection, work->arena, sql, &rows, err));
    il_value *samples = il_put_object(work->result, "samples");
    for (difference kind = 0; kind < DIFFERENCE_KINDS; kind++)
        il_put(samples, difference_names[kind], new_sample(work, kind));
    for (size_t row = 0; row < rows.count; row++) {
        int kind = *il_cell(&rows, row, 0) - '0';
        il_value *list = il_get(il_at(samples, (size_t)kind), "rows");
        if (kind == CHANGED) {
            add_changed_values(work, list, &rows, row);
            continue;
        }
        il_value *cells = il_add(list, il_list(work->arena));
        for (size_t i = 0; i < work->columns.count; i++)
            il_add(cells, sampled(work, &rows, row, i, kind));
    }
    return IL_OK;
}

il_status il_compare(const il_comparison *comparison, il_value *result, il_error *err) {
    il_connection *connection = comparison->connection;
    comparing work = {comparison, comparison->arena, il_connection_dialect(connection),
                      .result = result};
    il_columns sides[2] = {0};
    il_value *counts = il_object(work.arena);
    for (int side = 0; side < 2; side++) {
        int64_t count = 0;
        const il_table *table = table_of(&work, side);
        IL_TRY(il_describe_table(connection, work.arena, table, &sides[side], err));
        IL_TRY(il_fetch_int(connection, SQL(&work, "SELECT count(*) AS n FROM %T", table), &count,
                            err));
        il_put_int(counts, side ? "right" : "left", count);
    }
    bool same_columns = compare_columns(&work, sides[0], sides[1]);
    il_put(result, "rows", counts);
    IL_TRY(find_key(&work, sides, err));
    IL_TRY(drop_repeating_key(&work, err));
    il_put(result, "key",
           il_string_list(work.arena, work.keyed ? comparison->key : (il_strings){0}));

    int64_t different_rows = 0;
    if (work.columns.count) IL_TRY(count_differences(&work, counts, &different_rows, err));
    if (different_rows && comparison->samples) IL_TRY(sample_differences(&work, err));
    il_put_bool(result, "identical", same_columns && !different_rows);
    return IL_OK;
}

il_strings il_identifying_columns(const il_model *model) {
    for (size_t i = 0; !model->key.count && i < model->checks.count; i++)
        if (model->checks.items[i].type == IL_CHECK_UNIQUE && !model->checks.items[i].filter.parsed)
            return model->checks.items[i].columns;
    return model->key;
}
