/* DuckDB cannot add a constraint to a table or take one away, so it gets indexes alone. */
#include "engine/duckdb/duckdb.h"
#include "plan/names.h"

static il_status list(il_connection *connection, il_arena *arena, const il_table *table,
                      il_rows *rows, il_error *err) {
    return il_fetch_plainf(
        connection, arena, rows, err,
        "SELECT index_name FROM duckdb_indexes() WHERE lower(database_name) = lower(%L)"
        " AND lower(schema_name) = lower(%L) AND lower(table_name) = lower(%L)",
        table->catalog, table->schema, table->name);
}

static il_status add(il_connection *connection, il_arena *arena, const il_table *table,
                     const char *name, const il_table_object *object, il_error *err) {
    (void)arena;
    if (object->kind == IL_OBJECT_NOT_NULL || object->kind == IL_OBJECT_CHECK) return IL_OK;
    return il_executef(connection, err, "CREATE %sINDEX IF NOT EXISTS %I ON %T (%C)",
                       object->kind == IL_OBJECT_INDEX ? "" : "UNIQUE ", name, table,
                       object->columns);
}

static il_status drop(il_connection *connection, il_arena *arena, const il_table *table,
                      const char *name, il_error *err) {
    (void)arena;
    return il_executef(connection, err, "DROP INDEX %T",
                       &(il_table){table->catalog, table->schema, name});
}

il_status il_duckdb_column_retype(il_connection *connection, il_arena *arena, const il_table *table,
                                  const il_column *column, il_error *err) {
    il_rows indexes;
    IL_TRY(list(connection, arena, table, &indexes, err));
    bool is_indexed = false;
    for (size_t i = 0; i < indexes.count; i++) {
        if (!il_starts_with(il_cell(&indexes, i, 0), IL_OBJECT_PREFIX)) continue;
        is_indexed = true;
        IL_TRY(drop(connection, arena, table, il_cell(&indexes, i, 0), err));
    }
    /* A dropped index goes on counting until the commit. */
    if (is_indexed && il_starts_with(table->schema, IL_OWN_SCHEMA_PREFIX))
        return il_retype_by_rewriting(connection, arena, table, column, err);
    return il_executef(connection, err, "ALTER TABLE %T ALTER COLUMN %I TYPE %s", table,
                       column->name, column->type);
}

const il_object_backend il_duckdb_objects = {list, add, drop};
