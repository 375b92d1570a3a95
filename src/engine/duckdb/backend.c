#include <string.h>

#include "engine/adbc.h"
#include "engine/duckdb/duckdb.h"
#include "engine/types.h"

static il_status describe(il_connection *connection, il_arena *arena, const il_sql *query,
                          il_columns *columns, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "DESCRIBE (%Q\n)", query));
    for (size_t i = 0; i < rows.count; i++)
        IL_PUSH(arena, *columns, {il_cell(&rows, i, 0), il_cell(&rows, i, 1)});
    return IL_OK;
}

static il_status as_text(il_connection *connection, il_arena *arena, const il_sql **query,
                         il_error *err) {
    (void)connection, (void)err;
    *query =
        il_sql_format(arena, &il_duckdb, "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (%Q\n)", *query);
    return IL_OK;
}

static il_status list(il_connection *connection, il_arena *arena, const il_table *scope,
                      il_catalog *catalog, il_error *err) {
    il_sql *filter = il_sql_format(arena, &il_duckdb, "lower(database_name) = lower(%L)",
                                   scope->catalog ? scope->catalog : connection->database->catalog);
    if (scope->schema) il_sql_append(filter, " AND lower(schema_name) = lower(%L)", scope->schema);
    il_rows rows;
    IL_TRY(il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT schema_name, table_name, NULL::VARCHAR FROM duckdb_tables() WHERE %Q UNION ALL "
        "SELECT schema_name, view_name, coalesce(sql, '') FROM duckdb_views() "
        "WHERE NOT internal AND %Q UNION ALL "
        "SELECT schema_name, NULL, NULL FROM duckdb_schemas() WHERE %Q",
        filter, filter, filter));
    for (size_t i = 0; i < rows.count; i++) {
        const char *schema = il_cell(&rows, i, 0), *name = il_cell(&rows, i, 1);
        const char *definition = il_cell(&rows, i, 2);
        if (!name) {
            IL_PUSH(arena, catalog->schemas, schema);
            continue;
        }
        il_relation *relation = il_catalog_add(arena, catalog, schema, name, definition != NULL);
        if (definition) relation->shows = il_shown_table(arena, &il_duckdb, definition);
    }
    return IL_OK;
}

/* The types that Arrow would not carry as they are, and what each leaves as; NULL is unchanged. */
static const char *const stand_ins[][2] = {
    {"HUGEINT", "DECIMAL(38,0)"}, /* a larger value would be an invalid Arrow decimal */
    {"UHUGEINT", "DECIMAL(38,0)"},
    {"BIGNUM", "VARCHAR"},
    {"BIT", "VARCHAR"},
    {"TIME WITH TIME ZONE", "VARCHAR"},
    {"GEOMETRY", "VARCHAR"},
    {"VARIANT", "JSON"},
    {"UUID", NULL},
    {"JSON", NULL},
    {"ENUM", NULL},
};

/* A field's name is followed by a space, so it is never taken for a type. */
static const char *const *stand_in_at(const char *text) {
    for (size_t i = 0; i < IL_COUNT(stand_ins); i++)
        if (il_starts_with(text, stand_ins[i][0]) && strchr("(),[", text[strlen(stand_ins[i][0])]))
            return stand_ins[i];
    return NULL;
}

/* `type` with the stand-ins in place, at any depth; NULL if it crosses Arrow unharmed. */
static const char *with_stand_ins(il_arena *arena, const char *type) {
    il_buf out = il_buf_new(arena);
    bool found = false;
    char quote = 0;
    for (const char *at = type; *at;) {
        const char *const *row =
            !quote && (at == type || strchr("( ", at[-1])) ? stand_in_at(at) : NULL;
        found |= row != NULL;
        if (row && row[1]) {
            il_buf_puts(&out, row[1]);
            at += strlen(row[0]);
            if (*at == '(' && strstr(at, "')")) at = strstr(at, "')") + 2; /* a geometry's CRS */
            continue;
        }
        if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at))
            quote = *at;
        il_buf_putc(&out, *at++);
    }
    return found ? out.text : NULL;
}

static void guard(il_arena *arena, il_column_export *export, const char *condition,
                  const char *value) {
    const char *complaint = il_format(arena, "column \"%s\" holds %s, which cannot leave DuckDB",
                                      export->column.name, value);
    export->expression = il_sql_format(arena, &il_duckdb, "CASE WHEN %s THEN error(%L) ELSE %s END",
                                       condition, complaint, export->expression)
                             ->buf.text;
}

static il_status plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                             il_error *err) {
    (void)connection, (void)err;
    const char *type = with_stand_ins(arena, export->column.type);
    if (type && !il_equal(type, export->column.type))
        export->expression = il_format(arena, "CAST(%s AS %s)", export->alias, type);
    const char *alias = export->alias;
    if (il_equal(export->column.type, "HUGEINT") || il_equal(export->column.type, "UHUGEINT"))
        guard(arena, export,
              il_format(arena, "%s IS NOT NULL AND TRY_CAST(%s AS %s) IS NULL", alias, alias, type),
              "a number of more than 38 digits");
    if (il_equal(export->column.type, "INTERVAL")) /* Arrow's nanoseconds would wrap around */
        guard(arena, export, il_format(arena, "abs(hour(%s)) >= 2562047", alias),
              "an interval whose hours pass 292 years");
    return IL_OK;
}

static il_status plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                             il_error *err) {
    (void)connection, (void)err;
    const char *type = il_type_translate(arena, import->origin_type, import->origin, &il_duckdb);
    if (type && (import->origin != &il_duckdb || with_stand_ins(arena, type))) import->type = type;
    /* A plain cast would keep the JSON as one string. */
    if (il_equal(import->type, "VARIANT")) import->before_cast = "CAST(%I AS JSON)";
    return IL_OK;
}

/* A lake refuses some of these types, and alters the values of others: a HUGEINT becomes a double.
 * They keep their stand-ins. */
static il_status plan_import_to_lake(il_connection *connection, il_arena *arena,
                                     il_column_import *import, il_error *err) {
    static const char *const unfit[] = {"HUGEINT", "BIGNUM", "BIT", "TIME WITH", "ENUM("};
    const struct ArrowSchema *field = import->field;
    IL_TRY(plan_import(connection, arena, import, err));
    for (size_t i = 0; i < IL_COUNT(unfit) && import->type; i++)
        if (strstr(import->type, unfit[i])) import->type = NULL;
    import->drops_nanoseconds = il_equal(field->format, "ttn");
    if (field->dictionary || import->drops_nanoseconds) import->type = il_type_stand_in(field);
    if (il_starts_with(field->format, "+w")) import->conversion = "%I[:]";
    return IL_OK;
}

#define SHARED_BY_DUCKDB_AND_DUCKLAKE                                                              \
    .driver = &il_adbc_driver, .transactions = true, .scratch_home = {"temp", "main"},             \
    .home_schema = "main", .text_type = "VARCHAR", .fatal_sign = IL_DUCKDB_FATAL,                  \
    .version_query = "SELECT 'DuckDB ' || ltrim(version(), 'v')", .view_options = "",              \
    .connect = il_adbc_connect, .describe = describe, .as_text = as_text, .list = list,            \
    .confine = il_duckdb_confine, .plan_export = plan_export

const il_backend il_duckdb_backend = {SHARED_BY_DUCKDB_AND_DUCKLAKE,
                                      .open = il_duckdb_open,
                                      .copy = il_duckdb_copy,
                                      .rebatch = il_duckdb_cut_to_groups,
                                      .attach_memory = "ATTACH ':memory:' AS %I (READ_WRITE)",
                                      .detach = "DETACH %I",
                                      .objects = &il_duckdb_objects,
                                      .column_retype = il_duckdb_column_retype,
                                      .plan_import = plan_import};

const il_backend il_ducklake_backend = {
    SHARED_BY_DUCKDB_AND_DUCKLAKE,
    .open = il_ducklake_open,
    .stages_loads = true,
    .comments_views_only = true,
    .markers_are_views = true,
    .plan_import = plan_import_to_lake,
    .column_retype = il_retype_by_rewriting,
};
