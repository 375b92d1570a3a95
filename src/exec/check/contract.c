/* The `columns` contract: each column that it names is there, with the type that it gives. */
#include "base/suggest.h"
#include "exec/check/work.h"

static bool is_same_type(const il_subject *subject, const char *written, const char *promised,
                         const char *actual) {
    il_type left = il_type_parse(subject->dialect, promised);
    il_type right = il_type_parse(subject->dialect, actual);
    if (left.family == IL_TYPE_TEXT && right.family == IL_TYPE_TEXT)
        return left.length == right.length;
    if (il_equal_nocase(written, "decimal") || il_equal_nocase(written, "numeric"))
        return right.family == IL_TYPE_DECIMAL;
    return il_equal_nocase(promised, actual);
}

/* The engine says what a type's other names stand for: INT is INTEGER. */
static il_status has_promised_type(const il_subject *subject, const il_column_contract *promise,
                                   const il_column *column, bool *kept, il_error *err) {
    il_connection *connection = subject->checking->connection;
    *kept = !promise->type || il_equal_nocase(promise->type, column->type);
    if (*kept) return IL_OK;
    il_columns promised = {0};
    if (il_describe(connection, subject->arena,
                    IL_SUBJECT_SQL(subject, "SELECT CAST(NULL AS %s) AS c", promise->type),
                    &promised, err) != IL_OK) {
        il_error_locate(err, promise->location);
        return il_error_prefix(err, "the type of \"%s\"", promise->name);
    }
    *kept = is_same_type(subject, promise->type, promised.items[0].type, column->type);
    if (*kept || subject->checking->model->language != IL_LANGUAGE_PYTHON) return IL_OK;
    /* A Python column of None has no type yet, and takes the first that it meets. */
    int64_t has_values = 0;
    IL_TRY(
        il_fetch_int(connection,
                     IL_SUBJECT_SQL(subject, "SELECT 1 AS n FROM %Q WHERE %I IS NOT NULL LIMIT 1",
                                    il_subject_from(subject, subject->query), column->name),
                     &has_values, err));
    *kept = !has_values;
    return IL_OK;
}

static const char *missing(const il_subject *subject, const char *name) {
    il_suggestion near = {.typed = name};
    for (size_t i = 0; i < subject->columns.count; i++)
        il_suggest(&near, subject->columns.items[i].name);
    return near.best ? il_format(subject->arena, "column \"%s\" is missing (there is \"%s\")", name,
                                 near.best)
                     : il_format(subject->arena, "column \"%s\" is missing", name);
}

il_status il_contract_judge(const il_subject *subject, il_trial *trial, il_error *err) {
    const il_model *model = subject->checking->model;
    il_strings faults = {0};
    for (size_t i = 0; i < model->columns.count; i++) {
        const il_column_contract *promise = &model->columns.items[i];
        const il_column *column = il_column_find(subject->columns, promise->name);
        bool kept = false;
        if (column) IL_TRY(has_promised_type(subject, promise, column, &kept, err));
        if (kept) continue;
        IL_PUSH(subject->arena, faults,
                column ? il_format(subject->arena, "column \"%s\" is %s, not %s", column->name,
                                   column->type, promise->type)
                       : missing(subject, promise->name));
    }
    trial->judged = true;
    trial->failures = (int64_t)faults.count;
    trial->message = il_join(subject->arena, faults, "; ");
    return IL_OK;
}
