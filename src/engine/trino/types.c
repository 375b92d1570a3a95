/* Iceberg has fewer types than Trino: no small integers, and times only in microseconds. */
#include "engine/types.h"

#include <string.h>

#include "engine/trino/trino.h"
#include "sql/types.h"

il_status il_trino_make_storable(il_connection *connection, il_arena *arena, const char *failure,
                                 const il_sql **query, il_error *err) {
    const il_sql *given = *query;
    *query = NULL;
    if (!strstr(failure, "not supported for Iceberg") && !strstr(failure, "Column type is unknown"))
        return IL_OK;
    il_columns columns = {0};
    IL_TRY(il_describe(connection, arena, given, &columns, err));
    il_sql *cast = il_sql_format(arena, &il_trino, "SELECT ");
    for (size_t i = 0; i < columns.count; i++)
        il_sql_append(cast, "%sCAST(c%d AS %s) AS %I", i ? ", " : "", (int)i + 1,
                      columns.items[i].type, columns.items[i].name);
    il_sql_append(cast, " FROM %Q", il_numbered_source(arena, given, columns.count));
    *query = cast;
    return IL_OK;
}

il_status il_trino_plan_export(il_connection *connection, il_arena *arena, il_column_export *export,
                               il_error *err) {
    (void)connection, (void)err;
    /* A zone's name does not say which of two instants an hour that repeats is. */
    if (il_type_parse(&il_trino, export->column.type).is_zoned)
        export->expression = il_format(arena, "at_timezone(%s, 'UTC')", export->alias);
    return IL_OK;
}

il_status il_trino_plan_import(il_connection *connection, il_arena *arena, il_column_import *import,
                               il_error *err) {
    (void)connection, (void)err;
    import->conversion = il_type_conversion(arena, import->field, true);
    if (il_equal(il_type_translate(arena, import->origin_type, import->origin, &il_trino), "uuid"))
        import->type = "uuid";
    return IL_OK;
}
