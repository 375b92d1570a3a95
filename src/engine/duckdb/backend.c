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

static void guard(il_arena *arena, il_departure *departure, const char *condition,
                  const char *value) {
    const char *complaint = il_format(arena, "column \"%s\" holds %s, which cannot leave DuckDB",
                                      departure->column.name, value);
    departure->expression =
        il_sql_format(arena, &il_duckdb, "CASE WHEN %s THEN error(%L) ELSE %s END", condition,
                      complaint, departure->expression)
            ->buf.text;
}

static il_status depart(il_connection *connection, il_arena *arena, il_departure *departure,
                        il_error *err) {
    (void)connection, (void)err;
    const char *type = with_stand_ins(arena, departure->column.type);
    if (type && !il_equal(type, departure->column.type))
        departure->expression = il_format(arena, "CAST(%s AS %s)", departure->alias, type);
    const char *alias = departure->alias;
    if (il_equal(departure->column.type, "HUGEINT") || il_equal(departure->column.type, "UHUGEINT"))
        guard(arena, departure,
              il_format(arena, "%s IS NOT NULL AND TRY_CAST(%s AS %s) IS NULL", alias, alias, type),
              "a number of more than 38 digits");
    if (il_equal(departure->column.type, "INTERVAL")) /* Arrow's nanoseconds would wrap around */
        guard(arena, departure, il_format(arena, "abs(hour(%s)) >= 2562047", alias),
              "an interval whose hours pass 292 years");
    return IL_OK;
}

static il_status arrive(il_connection *connection, il_arena *arena, il_arrival *arrival,
                        il_error *err) {
    (void)connection, (void)err;
    const char *type = il_type_translate(arena, arrival->origin_type, arrival->origin, &il_duckdb);
    if (type && (arrival->origin != &il_duckdb || with_stand_ins(arena, type)))
        arrival->type = type;
    /* A plain cast would keep the JSON as one string. */
    if (il_equal(arrival->type, "VARIANT")) arrival->before_cast = "CAST(%I AS JSON)";
    return IL_OK;
}

/* A lake refuses some of these types, and alters the values of others: a HUGEINT becomes a double.
 * They keep their stand-ins. */
static il_status arrive_in_lake(il_connection *connection, il_arena *arena, il_arrival *arrival,
                                il_error *err) {
    static const char *const unfit[] = {"HUGEINT", "BIGNUM", "BIT", "TIME WITH", "ENUM("};
    const struct ArrowSchema *field = arrival->field;
    IL_TRY(arrive(connection, arena, arrival, err));
    for (size_t i = 0; i < IL_COUNT(unfit) && arrival->type; i++)
        if (strstr(arrival->type, unfit[i])) arrival->type = NULL;
    arrival->drops_nanoseconds = il_equal(field->format, "ttn");
    if (field->dictionary || arrival->drops_nanoseconds) arrival->type = il_type_stand_in(field);
    if (il_starts_with(field->format, "+w")) arrival->conversion = "%I[:]";
    return IL_OK;
}

#define SHARED_BY_DUCKDB_AND_DUCKLAKE                                                              \
    .driver = &il_adbc_driver, .transactions = true, .scratch_home = {"temp", "main"},             \
    .home_schema = "main", .text_type = "VARCHAR",                                                 \
    .version_query = "SELECT 'DuckDB ' || ltrim(version(), 'v')", .view_options = "",              \
    .connect = il_adbc_connect, .describe = describe, .as_text = as_text, .list = list,            \
    .confine = il_duckdb_confine, .depart = depart

const il_backend il_duckdb_backend = {SHARED_BY_DUCKDB_AND_DUCKLAKE, .open = il_duckdb_open,
                                      .arrive = arrive};

const il_backend il_ducklake_backend = {
    SHARED_BY_DUCKDB_AND_DUCKLAKE, .open = il_ducklake_open,
    .stages_loads = true,          .markers_are_views = true,
    .arrive = arrive_in_lake,      .column_retype = il_retype_by_rewriting,
};
