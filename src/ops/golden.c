#include "ops/golden.h"

#include "engine/catalog.h"
#include "exec/column_types.h"
#include "exec/fixture.h"
#include "ops/compare.h"
#include "ops/test_files.h"

enum { SAMPLE_ROWS = 20 };

/* Validity that comes from the data, not the clock, counts if the golden file lists it. */
static bool is_bookkeeping(const il_model *model, const char *column, const il_columns *listed) {
    if (model->strategy == IL_HASH_MERGE) return il_equal(column, "_hash");
    return model->strategy == IL_SCD &&
           (il_equal(column, "_valid_from") || il_equal(column, "_valid_to")) &&
           (!model->time_column || (listed && !il_column_find(*listed, column)));
}

/* Without what varies between machines: the last digits of a sum of floats, line ends, and the type
 * that a version of DuckDB gives to NULL. */
static const char *steady_form(const char *type) {
    if (il_equal(type, "DOUBLE")) return "CAST(format('{:.12g}', %I) AS DOUBLE)";
    if (il_equal(type, "VARCHAR")) return "replace(%I, chr(13) || chr(10), chr(10))";
    return il_equal(type, "\"NULL\"") ? "CAST(%I AS INTEGER)" : "%I";
}

/* Replaces `table` by a copy that is the same on every run. */
static il_status normalise(const il_golden *work, il_table *table, const il_columns *listed,
                           il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe_table(work->connection, work->arena, table, &columns, err));
    il_sql *query = il_sql_new(work->arena, &il_duckdb);
    for (const il_column *column = columns.items; column < columns.items + columns.count;
         column++) {
        if (is_bookkeeping(work->model, column->name, listed) ||
            (work->may_omit_columns && listed && !il_column_find(*listed, column->name)))
            continue;
        il_sql_append(query, query->buf.length ? ", " : "SELECT ");
        il_sql_append(query, steady_form(column->type), column->name);
        il_sql_append(query, " AS %I", column->name);
    }
    il_sql_append(query, " FROM %T", table);
    *table = il_scratch_table(work->connection, work->arena);
    return il_table_create(work->connection, table, query, NULL, err);
}

static il_status compare(const il_golden *work, il_fixture golden, il_value *result,
                         il_error *err) {
    il_table actual = golden.table;
    il_columns columns = {0};
    golden.table = il_scratch_table(work->connection, work->arena);
    IL_TRY(il_describe_table(work->connection, work->arena, &actual, &columns, err));
    IL_TRY(il_fixture_load(&golden, columns, err));
    IL_TRY(normalise(work, &golden.table, NULL, err));
    il_columns listed = {0};
    IL_TRY(il_describe_table(work->connection, work->arena, &golden.table, &listed, err));
    bool shares = false;
    for (size_t i = 0; i < columns.count; i++)
        shares |= il_column_find(listed, columns.items[i].name) != NULL;
    IL_TRY(normalise(work, &actual, shares ? &listed : NULL, err));
    il_strings key = il_identifying_columns(work->model);
    for (size_t i = 0; work->may_omit_columns && i < key.count; i++)
        if (!il_column_find(listed, key.items[i])) key.count = 0;
    const il_comparison comparison = {work->arena, work->connection,      actual, golden.table,
                                      key,         .samples = SAMPLE_ROWS};
    return il_compare(&comparison, result, err);
}

const char *il_golden_judge(const il_golden *work, il_table actual, il_value *result,
                            il_error *err) {
    const il_model *model = work->model;
    const char *path = work->path;
    const il_location place = {
        path ? path : il_format(work->arena, IL_GOLDEN_FOLDER "/%s.csv", model->name)};
    il_put_string(result, "golden", place.file);
    if (normalise(work, &actual, NULL, err) != IL_OK) return "error";
    const il_fixture golden = {work->arena, work->connection, work->root,
                               place.file,  actual,           work->events};
    il_value *difference = il_object(work->arena);
    if (path && compare(work, golden, difference, err) == IL_OK) {
        if (il_get_bool(difference, "identical")) return "passed";
        il_put(result, "difference", difference);
    }
    if (work->update && err->status != IL_ECANCELLED) {
        il_error_clear(err);
        return il_fixture_save(&golden, err) == IL_OK ? "written" : "error";
    }
    if (err->status != IL_OK) return "error";
    const il_value *columns = il_get(difference, "columns");
    bool same_columns = true;
    for (size_t i = 0; i < il_size(columns); i++) same_columns &= !il_size(il_at(columns, i));
    il_error_set(err, IL_ECHECK, (il_location){place.file, !same_columns},
                 "the %s of \"%s\" differ from its golden file", same_columns ? "rows" : "columns",
                 model->name);
    il_hint(err, "if the model is right, run `interlace test --update-golden -s %s`", model->name);
    return "failed";
}
