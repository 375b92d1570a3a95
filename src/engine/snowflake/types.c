/* Snowflake's integers are decimals of 38 digits, its times have nanoseconds, and whatever is
 * nested is JSON. */
#include "engine/types.h"

#include <string.h>

#include "engine/adbc.h"
#include "engine/fields.h"
#include "engine/snowflake/snowflake.h"
#include "sql/phrases.h"
#include "sql/types.h"

enum { DIGITS_OF_INT64 = 18, LONGEST_TEXT = 16777216 };

/* Of the Arrow format "d:38,2" or "d:38,2,128". */
static const char *number_type(il_arena *arena, const char *format) {
    const il_strings digits = il_split(arena, format + strlen("d:"), ",");
    return il_format(arena, "NUMBER(%s,%s)", digits.items[0], digits.items[1]);
}

static const char *type_of(il_arena *arena, const struct ArrowSchema *field) {
    if (il_starts_with(field->format, "d:")) return number_type(arena, field->format);
    const char *kind = il_field_metadata(arena, field, "SNOWFLAKE_TYPE");
    if (!kind || il_equal_nocase(kind, "text")) return "VARCHAR";
    return il_equal_nocase(kind, "real") ? "DOUBLE" : il_folded(arena, &il_snowflake, kind);
}

/* The driver tells no length of a text, and no precision of a time. */
il_status il_snowflake_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                                il_columns *columns, il_error *err) {
    struct ArrowSchema schema = {0};
    IL_TRY(il_adbc_bind(connection,
                        il_sql_format(arena, &il_snowflake, "SELECT * FROM (%Q\n)", query), &schema,
                        err));
    for (int64_t i = 0; i < schema.n_children; i++)
        IL_PUSH(arena, *columns,
                {il_strdup(arena, schema.children[i]->name), type_of(arena, schema.children[i])});
    schema.release(&schema);
    return IL_OK;
}

/* With those two where they would refuse or round a value, as in the VARCHAR(1) that 'a' makes. */
il_status il_snowflake_describe_table(il_connection *connection, il_arena *arena,
                                      const il_table *table, il_columns *columns, il_error *err) {
    IL_TRY(il_describe(connection, arena,
                       il_sql_format(arena, &il_snowflake, "SELECT * FROM %T", table), columns,
                       err));
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "DESCRIBE TABLE %T", table));
    for (size_t i = 0; i < columns->count && i < rows.count; i++) {
        const char *declared = il_cell(&rows, i, 1);
        const il_type type = il_type_parse(&il_snowflake, declared);
        if ((type.family == IL_TYPE_TEXT && type.length < LONGEST_TEXT) ||
            (type.family == IL_TYPE_TIMESTAMP && type.scale < 6))
            columns->items[i].type =
                il_strndup(arena, declared, strcspn(declared, " ")); /* without a collation */
    }
    return IL_OK;
}

/* A condition that its values must not meet if it is to leave in the usual way; or NULL. */
static const char *doubt_about(il_arena *arena, const il_column_export *export, il_type type) {
    if (type.family == IL_TYPE_TIMESTAMP)
        return il_format(arena, "date_trunc('microsecond', %s) <> %s", export->alias,
                         export->alias);
    if (type.family != IL_TYPE_INTEGER || type.length <= DIGITS_OF_INT64) return NULL;
    return il_format(arena, "%s NOT BETWEEN -9223372036854775808 AND 9223372036854775807",
                     export->alias);
}

/* The driver would make a float of it, or let it wrap around. */
static void send_as_text(il_arena *arena, il_column_export *export, il_type type) {
    export->precision = type.length + type.scale;
    export->scale = type.scale;
    export->expression = il_format(arena, "CAST(%s AS VARCHAR)", export->alias);
}

il_status il_snowflake_plan_exports(il_connection *connection, il_arena *arena,
                                    il_column_export *exports, size_t count, il_error *err) {
    IL_VEC(il_column_export *) doubted = {0};
    il_sql *survey = il_sql_new(arena, &il_snowflake);
    for (il_column_export *export = exports; export < exports + count; export++) {
        const il_type type = il_type_parse(&il_snowflake, export->column.type);
        const char *doubt = doubt_about(arena, export, type);
        if (type.family == IL_TYPE_TIMESTAMP) { /* the driver's nanoseconds would end in 2262 */
            export->expression =
                il_format(arena, "date_part(epoch_microsecond, %s)", export->alias);
            export->format = type.is_zoned ? "tsu:UTC" : "tsu:";
        }
        if (type.family == IL_TYPE_DECIMAL) send_as_text(arena, export, type);
        if (il_equal(export->column.type, "TIME")) /* the driver misreads TIME(1) and its like */
            export->expression = il_format(arena, "CAST(%s AS TIME)", export->alias);
        else if (type.family == IL_TYPE_NESTED ||
                 (type.family == IL_TYPE_OTHER && !il_equal(export->column.type, "BOOLEAN")))
            export->expression = /* of newer types, the driver's schema and batches disagree */
                il_phrase_text(il_sql_format(arena, &il_snowflake, "%s", export->alias),
                               export->column.type)
                    ->buf.text;
        if (type.family == IL_TYPE_NESTED) export->column.type = "VARIANT";
        if (!doubt) continue;
        il_sql_append(survey, "%scount(CASE WHEN %s THEN 1 END)", doubted.count ? ", " : "", doubt);
        IL_PUSH(arena, doubted, export);
    }
    if (!doubted.count) return IL_OK;
    il_rows found = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &found, err, "SELECT %Q FROM %Q", survey,
                           exports->source));
    for (size_t i = 0; i < doubted.count; i++) {
        il_column_export *export = doubted.items[i];
        const il_type type = il_type_parse(&il_snowflake, export->column.type);
        if (il_equal(il_cell(&found, 0, i), "0")) continue;
        if (type.family == IL_TYPE_TIMESTAMP) {
            il_error_set(
                err, IL_EDATA, (il_location){0},
                "column \"%s\" holds a time finer than a microsecond, which cannot leave Snowflake",
                export->column.name);
            return il_hint(
                err, "round it with date_trunc('microsecond', ...), or cast the column to text");
        }
        send_as_text(arena, export, type);
    }
    return IL_OK;
}

static const char *wire_type(il_arena *arena, const char *format) {
    static const char *const by_format[][2] = {{"b", "BOOLEAN"}, {"f", "DOUBLE"}, {"g", "DOUBLE"},
                                               {"z", "BINARY"},  {"tdD", "DATE"}, {"ttu", "TIME"}};
    if (strlen(format) == 1 && strchr("csil", *format)) return "NUMBER(38,0)";
    if (il_starts_with(format, "d:")) return number_type(arena, format);
    if (il_starts_with(format, "ts"))
        return il_ends_with(format, ":") ? "TIMESTAMP_NTZ" : "TIMESTAMP_TZ";
    for (size_t i = 0; i < IL_COUNT(by_format); i++)
        if (il_equal(format, by_format[i][0])) return by_format[i][1];
    return "VARCHAR";
}

il_status il_snowflake_plan_import(il_connection *connection, il_arena *arena,
                                   il_column_import *import, il_error *err) {
    (void)connection, (void)err;
    const char *format = il_field_format(arena, import->field);
    import->wire_type = wire_type(arena, format);
    import->conversion =
        *format == '+' ? "to_json(%I)" : il_type_conversion(arena, import->field, true);
    if (il_equal(il_type_translate(arena, import->origin_type, import->origin, &il_snowflake),
                 "VARIANT")) {
        import->type = "VARIANT";
        import->before_cast = "parse_json(%I)";
    }
    return IL_OK;
}
