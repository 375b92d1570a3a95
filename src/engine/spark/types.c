/* Delta has no unsigned numbers, times of day or intervals, and Arrow carries no variant. */
#include <string.h>

#include "engine/fields.h"
#include "engine/spark/spark.h"
#include "engine/types.h"

il_status il_spark_plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                               il_error *err) {
    (void)connection, (void)err;
    const char *type = export->column.type;
    if (il_equal(type, "variant"))
        export->expression = il_format(arena, "to_json(%s)", export->alias);
    else if (il_starts_with(type, "interval"))
        export->expression = il_format(arena, "CAST(%s AS string)", export->alias);
    return IL_OK;
}

static bool is_storable(const struct ArrowSchema *field) {
    static const char *formats[] = {"tdD", "+l", "+s", "+m"};
    const char *format = field->format;
    if (field->dictionary) return false;
    for (int64_t i = 0; i < field->n_children; i++)
        if (!is_storable(field->children[i])) return false;
    if (strlen(format) == 1) return strchr("bcsilfguUzZ", *format);
    if (il_starts_with(format, "d:"))
        return strchr(format, ',') == strrchr(format, ',') || il_ends_with(format, ",128");
    return il_starts_with(format, "ts") ||
           il_strings_have((il_strings){formats, IL_COUNT(formats)}, format);
}

static bool is_clock_or_span(const struct ArrowSchema *field) {
    return *field->format == 't' && strchr("tDi", field->format[1]);
}

static bool lacks_a_counterpart(const struct ArrowSchema *field) {
    bool lacks =
        is_clock_or_span(field) || il_type_stand_in(field) || il_starts_with(field->format, "+u");
    for (int64_t i = 0; i < field->n_children; i++)
        lacks |= lacks_a_counterpart(field->children[i]);
    return lacks;
}

static const char *conversion(il_arena *arena, const struct ArrowSchema *field) {
    const bool is_list = il_field_is_list(field);
    const struct ArrowSchema *scalar = is_list ? field->children[0] : field;
    if (*scalar->format == '+' && lacks_a_counterpart(scalar)) return "to_json(%I)";
    const char *type = is_clock_or_span(scalar) ? "VARCHAR" : il_type_stand_in(scalar);
    if (type) return il_format(arena, "CAST(%%I AS %s%s)", type, is_list ? "[]" : "");
    return is_list ? "%I[:]" : "%I";
}

il_status il_spark_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err) {
    (void)connection, (void)err;
    if (!is_storable(import->field)) import->conversion = conversion(arena, import->field);
    if (import->origin == &il_spark && il_equal(import->origin_type, "variant")) {
        import->type = "variant";
        import->before_cast = "parse_json(%I)";
    }
    return IL_OK;
}
