/* What a strategy needs of the model's rows: a schema, keys that are unique, and times. */
#include "exec/sample.h"
#include "exec/write/work.h"
#include <string.h>

static void declare(il_arena *arena, const il_dialect *dialect, il_columns *columns,
                    const char *name, const char *type) {
    for (size_t i = 0; i < columns->count; i++) {
        if (!il_equal_nocase(columns->items[i].name, name)) continue;
        if (type) columns->items[i].type = type;
        return;
    }
    IL_PUSH(arena, *columns, {il_own_name(arena, dialect, name), type});
}

static bool is_validity(const il_write *write, const char *name) {
    return write->model->strategy == IL_SCD &&
           (il_equal_nocase(name, "_valid_from") || il_equal_nocase(name, "_valid_to"));
}

il_status il_source_from_declarations(il_write *write, il_error *err) {
    const il_model *model = write->model;
    il_columns columns = {0};
    if (write->previous)
        IL_TRY(il_describe_table(write->connection, write->arena, write->previous, &columns, err));
    for (size_t i = 0; i < model->columns.count; i++)
        declare(write->arena, write->work->dialect, &columns, model->columns.items[i].name,
                model->columns.items[i].type);
    if (!columns.count) {
        il_error_set(err, IL_EDATA, model->location,
                     "the model gave no rows, so its columns are unknown");
        return il_hint(err, "declare `columns`, or return a typed empty table such as "
                            "schema.empty_table()");
    }
    il_sql *query = IL_WRITE_SQL(write, "SELECT");
    const char *separator = " ";
    for (size_t i = 0; i < columns.count; i++) {
        const il_column *column = &columns.items[i];
        if (is_validity(write, column->name)) continue;
        il_sql_append(query, "%sCAST(NULL AS %s) AS %I", separator,
                      column->type ? column->type : write->work->phrases->text_type, column->name);
        separator = ", ";
    }
    il_sql_append(query, " WHERE false");
    write->work->query = query;
    return IL_OK;
}

il_status il_source_require(const il_write *write, const char *role, const char *name,
                            const il_column **column, il_error *err) {
    *column = il_column_find(write->work->source_columns, name);
    if (*column) return IL_OK;
    il_error_set(err, IL_EDEFINITION, write->model->location,
                 "the %s \"%s\" is not a column of the model", role, name);
    il_hint_columns(err, write->work->source_columns, name);
    return IL_EDEFINITION;
}

il_status il_source_time_column(const il_write *write, const il_column **column, il_error *err) {
    IL_TRY(il_source_require(write, "time_column", write->model->time_column, column, err));
    il_type type = il_type_parse(write->work->dialect, (*column)->type);
    /* A Python model's column without values has whatever type the engine gives to NULL. */
    bool untyped = !write->query && !write->work->source_rows;
    if (il_type_is_time(type) || type.family == IL_TYPE_TEXT || untyped) return IL_OK;
    il_error_set(err, IL_EDATA, write->model->location,
                 "the time_column \"%s\" is %s, not a date or a timestamp", (*column)->name,
                 (*column)->type);
    return il_hint(err, "convert it in the model");
}

static il_status attach_examples(il_write *write, const il_sql *query, il_strings important,
                                 il_error *err) {
    il_value *sample = NULL;
    IL_TRY(il_sample_fetch(write->connection, write->arena, query, &sample, err));
    return il_detail(err, "%s", il_sample_text(write->arena, sample, important));
}

static bool read_number(const il_rows *rows, size_t column, int64_t *number) {
    const char *text = il_cell(rows, 0, column);
    *number = 0;
    return text && il_parse_int(text, number);
}

il_status il_source_measure_times(il_write *write, const il_sql *from, il_time_span *span,
                                  il_error *err) {
    const il_column *column = NULL;
    IL_TRY(il_source_time_column(write, &column, err));
    if (!write->work->source_rows) return IL_OK;
    const il_sql *time =
        il_phrase_microseconds(IL_WRITE_SQL(write, "%I", column->name), column->type);
    const il_sql *query = IL_WRITE_SQL(
        write,
        "SELECT count(*) - count(instant) AS timeless, min(instant) AS earliest,"
        " max(instant) AS latest, max(CASE WHEN instant <= %D THEN instant END) AS past"
        " FROM (SELECT %Q AS instant FROM %Q AS _s) AS times",
        write->work->windowing.now, time, from);
    il_rows rows = {0};
    IL_TRY(il_fetch(write->connection, write->arena, query, &rows, err));
    int64_t timeless = 0;
    read_number(&rows, 0, &timeless);
    span->any = read_number(&rows, 1, &span->least) && read_number(&rows, 2, &span->greatest);
    span->any_past = read_number(&rows, 3, &span->greatest_past);
    if (!timeless) return IL_OK;
    il_error_set(err, IL_EDATA, write->model->location,
                 "the time_column \"%s\" is NULL or infinite in %s", column->name,
                 il_counted(write->arena, timeless, "row"));
    il_hint(err, "give such rows a time with coalesce, or leave them out with WHERE");
    il_strings important = {0};
    IL_PUSH(write->arena, important, column->name);
    return attach_examples(
        write, IL_WRITE_SQL(write, "SELECT * FROM %Q AS _s WHERE %Q IS NULL", from, time),
        important, err);
}

il_status il_refuse_duplicate_keys(il_write *write, const il_sql *from, const char *whose,
                                   il_error *err) {
    struct il_write_work *work = write->work;
    il_strings keys = work->keys, given = {0};
    bool is_source = from == work->source;
    for (size_t i = 0; i < keys.count; i++)
        IL_PUSH(write->arena, given,
                is_source ? il_column_find(work->source_columns, keys.items[i])->name
                          : keys.items[i]);
    const il_sql *groups =
        IL_WRITE_SQL(write, "SELECT %C, count(*) AS _interlace_rows FROM %Q AS _s GROUP BY %C",
                     given, from, given);
    il_sql *query =
        IL_WRITE_SQL(write, "SELECT count(CASE WHEN _interlace_rows > 1 THEN 1 END) AS repeated");
    for (size_t i = 0; i < given.count; i++)
        il_sql_append(query, ", count(*) - count(%I) AS nulls_%d", given.items[i], (int)i);
    il_sql_append(query, " FROM (%Q) AS _s", groups);
    il_rows rows = {0};
    IL_TRY(il_fetch(write->connection, write->arena, query, &rows, err));
    for (size_t i = 0; is_source && i < keys.count; i++)
        il_written_find(write, keys.items[i])->has_nulls = !il_equal(il_cell(&rows, 0, i + 1), "0");
    int64_t repeated = 0;
    read_number(&rows, 0, &repeated);
    if (!repeated) return IL_OK;
    il_error_set(err, IL_EDATA, write->model->location, "%s %s (%s)", whose,
                 il_counted(write->arena, repeated, "duplicate key"),
                 il_join(write->arena, keys, ", "));
    il_hint(err, "keep one row for each key, or add to `key` the columns that tell them apart");
    return attach_examples(
        write,
        IL_WRITE_SQL(write,
                     "SELECT %C, _interlace_rows AS %I FROM (%Q) AS _s WHERE _interlace_rows > 1"
                     " ORDER BY _interlace_rows DESC, %C",
                     given, "(rows)", groups, given),
        given, err);
}

il_status il_source_split_deletions(il_write *write, il_error *err) {
    struct il_write_work *work = write->work;
    const il_value *given = write->model->delete_when;
    if (!given || !work->source_rows) return IL_OK;
    const il_sql *all = work->source,
                 *matches = il_sql_from_source(write->arena, work->dialect, given->text,
                                               strlen(given->text), given->location);
    int64_t count = 0;
    work->source =
        IL_WRITE_SQL(write, "(SELECT * FROM %Q AS _s WHERE coalesce((%Q\n), false))", all, matches);
    if (il_fetch_int(write->connection,
                     IL_WRITE_SQL(write, "SELECT count(*) AS n FROM %Q AS _s", work->source),
                     &count, err) != IL_OK)
        return il_error_prefix(err, "delete_when");
    if (count) work->deletions = il_rows_incoming(write);
    work->source = IL_WRITE_SQL(write, "(SELECT * FROM %Q AS _s WHERE NOT coalesce((%Q\n), false))",
                                all, matches);
    work->source_rows -= count;
    return IL_OK;
}
