/* Delta has no unsigned numbers, times of day or intervals, and Arrow carries no variant. */
#include "engine/types.h"
#include "engine/spark/spark.h"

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

il_status il_spark_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err) {
    (void)connection, (void)err;
    import->conversion = il_type_conversion(arena, import->field, false);
    if (import->origin == &il_spark && il_equal(import->origin_type, "variant")) {
        import->type = "variant";
        import->before_cast = "parse_json(%I)";
    }
    return IL_OK;
}
