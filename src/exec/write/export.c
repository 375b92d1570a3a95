#include "exec/write/export.h"

#include "engine/catalog.h"
#include "exec/nested.h"

#define SQL(export, ...) il_sql_format((export)->file->arena, &il_duckdb, __VA_ARGS__)
#define EXACT_INTEGER "DECIMAL(38,0)"

typedef struct hazard {
    const char *format, *type;
    const char *altered; /* the condition on a value `v` */
    const char *fault;
    const char *carrier; /* the type that is written instead; an altered value is then an error */
} hazard;

static const hazard hazards[] = {
    {"parquet", "HUGEINT", "TRY_CAST(v AS " EXACT_INTEGER ") IS NULL",
     "a number of more than 38 digits", EXACT_INTEGER},
    {"parquet", "UHUGEINT", "TRY_CAST(v AS " EXACT_INTEGER ") IS NULL",
     "a number of more than 38 digits", EXACT_INTEGER},
    /* Parquet has months, days and milliseconds, each unsigned and of 32 bits. */
    {"parquet", "INTERVAL",
     "microsecond(v) % 1000 <> 0 OR hour(v) >= 1193 OR contains(CAST(v AS VARCHAR), '-')",
     "an interval that is negative, finer than milliseconds or of 1,193 hours or more"},
    {"parquet", "TIME WITH TIME ZONE", "date_part('timezone', v) <> 0",
     "a time with an offset from UTC"},
    {"json", "JSON",
     "len(list_filter(regexp_extract_all(v, '[0-9][0-9.]{18,}'),"
     " lambda n: NOT contains(to_json([v]), rtrim(n, '0.')))) > 0",
     "a number with more digits than a double"},
};

static const hazard *hazard_of(const il_export *export, const char *type) {
    for (size_t i = 0; i < IL_COUNT(hazards); i++)
        if (il_equal_nocase(hazards[i].format, export->file->model->format) &&
            il_equal(hazards[i].type, type))
            return &hazards[i];
    return NULL;
}

static bool is_at_risk(const il_export *export, const char *type) {
    const il_nested nested = il_nested_parse(export->file->arena, &il_duckdb, type);
    for (size_t i = 0; i < nested.parts.count; i++)
        if (is_at_risk(export, nested.parts.items[i].type)) return true;
    return hazard_of(export, type) != NULL;
}

static il_status look_for(const il_export *export, const hazard *risk, const il_values *values,
                          const char *name, il_error *err) {
    const il_file_delivery *file = export->file;
    int64_t found = 0;
    IL_TRY(il_fetch_int(
        export->duckdb,
        SQL(export,
            "SELECT 1 FROM (SELECT %I AS v FROM %Q AS _s) WHERE v IS NOT NULL AND (%s) LIMIT 1",
            values->column.name, values->from, risk->altered),
        &found, err));
    if (!found) return IL_OK;
    const il_warning loss = {il_format(file->arena,
                                       "column \"%s\" has %s, which %s cannot keep as it is", name,
                                       risk->fault, file->model->path),
                             "cast it to VARCHAR in the model", file->model->location};
    if (risk->carrier) {
        il_error_set(err, IL_EDATA, loss.location, "%s", loss.message);
        return il_hint(err, "%s", loss.hint);
    }
    il_emit(file->events, il_warning_to_value(file->arena, &loss));
    return IL_OK;
}

/* Gives the type in which the values of the column `name` are written. */
static il_status examine(const il_export *export, const il_values *values, const char *name,
                         const char **type, il_error *err) {
    *type = values->column.type;
    if (!is_at_risk(export, *type)) return IL_OK;
    const hazard *risk = hazard_of(export, *type);
    if (risk) {
        if (risk->carrier) *type = risk->carrier;
        return look_for(export, risk, values, name, err);
    }
    il_nested nested = il_nested_parse(export->file->arena, &il_duckdb, *type);
    for (size_t i = 0; i < nested.parts.count; i++) {
        const il_values part = il_values_of_part(values, &nested, i);
        IL_TRY(examine(export, &part, name, &nested.parts.items[i].type, err));
    }
    *type = il_nested_spell(export->file->arena, &nested);
    return IL_OK;
}

il_status il_export_prepare(il_export *export, il_error *err) {
    il_arena *arena = export->file->arena;
    if (il_equal_nocase(export->file->model->format, "csv")) return IL_OK;
    il_columns columns = {0};
    IL_TRY(il_describe(export->duckdb, arena, export->query, &columns, err));
    bool any_at_risk = false;
    for (size_t i = 0; i < columns.count; i++)
        any_at_risk |= is_at_risk(export, columns.items[i].type);
    if (!any_at_risk) return IL_OK;
    /* The rows are read more than once, and the model runs only once. */
    export->staged = il_scratch_table(export->duckdb, arena);
    IL_TRY(il_table_create(export->duckdb, &export->staged, export->query, NULL, err));
    columns = (il_columns){0};
    IL_TRY(il_describe_table(export->duckdb, arena, &export->staged, &columns, err));
    il_sql *query = SQL(export, "SELECT ");
    for (size_t i = 0; i < columns.count; i++) {
        const il_values values = {SQL(export, "%T", &export->staged), columns.items[i]};
        const char *name = values.column.name, *type = NULL;
        IL_TRY(examine(export, &values, name, &type, err));
        if (i) il_sql_append(query, ", ");
        if (!il_equal(type, values.column.type))
            il_sql_append(query, "CAST(%I AS %s) AS ", name, type);
        il_sql_append(query, "%I", name);
    }
    il_sql_append(query, " FROM %T", &export->staged);
    export->query = query;
    return IL_OK;
}

void il_export_finish(il_export *export) {
    il_error ignored = {0}; /* what stays goes when the connection closes */
    if (export->staged.name) il_relation_drop(export->duckdb, &export->staged, false, &ignored);
    il_error_clear(&ignored);
}
