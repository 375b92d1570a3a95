/* The driver copies rows in Postgres's binary format, and checks nothing. So only the types that it
 * is known to carry whole reach it, and each meets a column of exactly its own type. */
#include <stdlib.h>
#include <string.h>

#include "engine/decimals.h"
#include "engine/fields.h"
#include "engine/postgres/postgres.h"
#include "engine/types.h"

static bool is_time(const char *type) {
    return il_equal(type, "date") || il_starts_with(type, "timestamp ") ||
           il_starts_with(type, "timestamp(");
}

static bool is_numeric(const char *type) {
    return il_equal(type, "numeric") || il_starts_with(type, "numeric(");
}

static bool leaves_whole(const char *type) {
    static const char *plain[] = {
        "boolean", "smallint", "integer",          "bigint",   "real",
        "text",    "bytea",    "double precision", "interval", "time without time zone"};
    return is_time(type) || il_strings_have((il_strings){plain, IL_COUNT(plain)}, type) ||
           il_starts_with(type, "interval(") || il_starts_with(type, "interval ") ||
           (il_starts_with(type, "time(") && il_ends_with(type, "without time zone"));
}

/* A numeric without a precision, such as a sum or an average, gets the scale of its values. */
static il_status measure_numeric(il_connection *connection, il_arena *arena,
                                 il_column_export *export, bool is_array, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT coalesce(max(scale(n)), 0), coalesce(length(trunc(max(abs(n)))::text), 0)"
        " FROM (SELECT %s(%s) AS n FROM %Q) AS numbers",
        is_array ? "unnest" : "", export->alias, export->source));
    long scale = strtol(il_cell(&rows, 0, 0), NULL, 10);
    long room = IL_MOST_DECIMAL_DIGITS - strtol(il_cell(&rows, 0, 1), NULL, 10);
    export->precision = IL_MOST_DECIMAL_DIGITS;
    export->scale = (int)(scale <= room ? scale : room > 0 ? room : 0);
    return IL_OK;
}

static bool read_precision(il_column_export *export) {
    char *rest = strchr(export->column.type, '(');
    if (!rest) return false;
    export->precision = (int)strtol(rest + 1, &rest, 10);
    export->scale = (int)strtol(rest + 1, NULL, 10);
    return export->precision <= IL_MOST_DECIMAL_DIGITS && export->scale >= 0 &&
           export->scale <= export->precision;
}

/* `condition` is a format, in which each %s is the column. */
static void guard(il_arena *arena, il_column_export *export, const char *condition,
                  const char *value) {
    const char *alias = export->alias;
    export->expression =
        il_postgres_guard(arena, export->expression,
                          il_sql_format(arena, &il_postgres, condition, alias, alias)->buf.text,
                          il_format(arena, "column \"%s\" holds %s, which cannot leave Postgres",
                                    export->column.name, value));
}

/* An array's decimals travel as text, and the other side casts them to the column's type. */
static void depart_decimal_array(il_arena *arena, il_column_export *export) {
    const char *type = il_format(arena, "numeric(%d,%d)[]", export->precision, export->scale);
    guard(arena, export, il_format(arena, "%%s <> %%s::%s", type),
          "a number of more than 38 digits");
    export->column.type = type;
    export->precision = 0;
}

il_status il_postgres_plan_export(il_connection *connection, il_arena *arena,
                                  il_column_export *export, il_error *err) {
    const char *type = export->column.type, *alias = export->alias;
    const bool is_array = il_ends_with(type, "[]");
    if (is_array) type = il_strndup(arena, type, strlen(type) - 2);
    if (il_equal(export->column.type, "inet")) /* a cast would add "/32" to a host's address */
        export->expression = il_format(arena, "abbrev(%s)", alias);
    else if (!leaves_whole(type))
        export->expression = il_format(arena, "%s::text%s", alias, is_array ? "[]" : "");
    if (is_numeric(type) && !read_precision(export))
        IL_TRY(measure_numeric(connection, arena, export, is_array, err));
    if (is_numeric(type) && is_array) depart_decimal_array(arena, export);
    if (il_starts_with(type, "timestamp")) /* Arrow counts from 1970, and Postgres from 2000 */
        guard(arena, export, is_array ? "'294247-01-01' <= ANY(%s)" : "'294247-01-01' <= %s",
              "a time past the year 294246");
    if (is_time(type))
        guard(arena, export, is_array ? "%s && '{infinity,-infinity}'" : "NOT isfinite(%s)",
              "an infinite time");
    if (is_array) guard(arena, export, "array_ndims(%s) > 1", "an array of several dimensions");
    return IL_OK;
}

/* The column type that the driver fills from a field; NULL if there is none. */
static const char *scalar_wire_type(il_arena *arena, const struct ArrowSchema *field) {
    static const char *const by_format[][2] = {
        {"b", "boolean"}, {"c", "smallint"}, {"s", "smallint"},         {"i", "integer"},
        {"l", "bigint"},  {"f", "real"},     {"g", "double precision"}, {"u", "text"},
        {"z", "bytea"},   {"tdD", "date"},   {"ttu", "time"},           {"tin", "interval"},
    };
    if (field->dictionary) return NULL;
    const char *format = il_field_format(arena, field);
    for (size_t i = 0; i < IL_COUNT(by_format); i++)
        if (il_equal(format, by_format[i][0])) return by_format[i][1];
    if (il_starts_with(format, "ts")) return format[strlen("tsu:")] ? "timestamptz" : "timestamp";
    if (il_starts_with(format, "d:") && strchr(format, ',') == strrchr(format, ','))
        return il_format(arena, "numeric(%s)", format + strlen("d:"));
    return NULL;
}

static const char *wire_type(il_arena *arena, const struct ArrowSchema *field) {
    if (!il_equal(field->format, "+l") && !il_equal(field->format, "+L"))
        return scalar_wire_type(arena, field);
    const char *element = scalar_wire_type(arena, field->children[0]);
    return element ? il_format(arena, "%s[]", element) : NULL;
}

static const char *conversion(il_arena *arena, const struct ArrowSchema *field) {
    const bool is_list = il_field_is_list(field);
    const struct ArrowSchema *scalar = is_list ? field->children[0] : field;
    if (*scalar->format == '+') return "to_json(%I)";
    const char *type = il_type_stand_in(scalar);
    return type      ? il_format(arena, "CAST(%%I AS %s%s)", type, is_list ? "[]" : "")
           : is_list ? "%I[:]"
                     : "%I";
}

il_status il_postgres_plan_import(il_connection *connection, il_arena *arena,
                                  il_column_import *import, il_error *err) {
    import->wire_type = wire_type(arena, import->field);
    if (!import->wire_type) {
        import->conversion = conversion(arena, import->field);
        import->drops_nanoseconds = strstr(import->conversion, " AS TIME") != NULL;
        return IL_OK;
    }
    const char *type = il_type_translate(arena, import->origin_type, import->origin, &il_postgres);
    if (!type || il_equal(type, import->wire_type)) return IL_OK;
    /* A number or a time reads the same into any column of its kind, and so needs no cast. */
    if (!il_starts_with(import->wire_type, "text")) {
        import->wire_type = type;
        return IL_OK;
    }
    /* An enum or a composite type of another database stays text. */
    il_rows known;
    IL_TRY(il_fetch_plainf(connection, arena, &known, err,
                           "SELECT 1 WHERE to_regtype(%L) IS NOT NULL", type));
    if (known.count) import->type = type;
    return IL_OK;
}
