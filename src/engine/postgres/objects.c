/* Indexes and constraints on a table that may have readers. What reads the whole table runs beside
 * them; what needs the table alone is brief, and gets it as a publication gets its views. */
#include "engine/postgres/postgres.h"
#include "plan/names.h"

/* A crash can leave a constraint that is not validated yet. */
static il_status list(il_connection *connection, il_arena *arena, const il_table *table,
                      il_rows *rows, il_error *err) {
    const char *name = il_postgres_quoted(arena, table);
    IL_TRY(il_fetch_plainf(connection, arena, rows, err,
                           "SELECT conname FROM pg_constraint WHERE conrelid = %L::regclass AND "
                           "NOT convalidated AND starts_with(conname, '" IL_OBJECT_PREFIX "')",
                           name));
    for (size_t i = 0; i < rows->count; i++)
        IL_TRY(il_postgres_objects.drop(connection, arena, table, il_cell(rows, i, 0), err));
    return il_fetch_plainf(connection, arena, rows, err,
                           "SELECT conname FROM pg_constraint WHERE conrelid = %L::regclass UNION"
                           " SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE "
                           "indrelid = %L::regclass",
                           name, name);
}

/* `before` runs in the same transaction, while readers still read. */
static il_status alter_alone(il_connection *connection, il_arena *arena, const il_table *table,
                             const il_sql *before, const il_sql *change, il_error *err) {
    il_strings locks = {0};
    IL_PUSH(arena, locks, il_postgres_quoted(arena, table));
    IL_TRY(il_begin(connection, err));
    il_status status = before ? il_execute(connection, before, NULL, err) : IL_OK;
    if (status == IL_OK) status = il_postgres_lock_views(connection, arena, locks, err);
    if (status == IL_OK) status = il_execute(connection, change, NULL, err);
    if (status == IL_OK) status = il_commit(connection, err);
    il_rollback(connection);
    return status;
}

#define SQL(...) il_sql_format(arena, &il_postgres, __VA_ARGS__)

static il_status add(il_connection *connection, il_arena *arena, const il_table *table,
                     const char *name, const il_table_object *object, il_error *err) {
    const il_object_kind kind = object->kind;
    if (kind == IL_OBJECT_NOT_NULL || kind == IL_OBJECT_CHECK) {
        const il_sql *rule = object->expression ? SQL("%s", object->expression->text)
                                                : SQL("num_nulls(%C) = 0", object->columns);
        IL_TRY(alter_alone(
            connection, arena, table, NULL,
            SQL("ALTER TABLE %T ADD CONSTRAINT %I CHECK (%Q\n) NOT VALID", table, name, rule),
            err));
        return il_executef(connection, err, "ALTER TABLE %T VALIDATE CONSTRAINT %I", table, name);
    }
    const il_sql *index =
        SQL("CREATE %sINDEX %I ON %T (%C)", kind == IL_OBJECT_INDEX ? "" : "UNIQUE ", name, table,
            object->columns);
    const bool is_ours = il_starts_with(table->schema, IL_OWN_SCHEMA_PREFIX);
    if (kind == IL_OBJECT_INDEX || (kind == IL_OBJECT_UNIQUE_INDEX && !is_ours))
        return il_execute(connection, index, NULL, err);
    il_rows key = {0};
    if (kind == IL_OBJECT_PRIMARY_KEY)
        IL_TRY(il_fetch_plainf(
            connection, arena, &key, err,
            "SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY AS k(number, turn),"
            " pg_attribute WHERE conrelid = %L::regclass AND contype = 'p'"
            " AND attrelid = conrelid AND attnum = number ORDER BY turn",
            il_postgres_quoted(arena, table)));
    if (key.count && il_equal(il_join(arena, key.cells, ","), il_join(arena, object->columns, ",")))
        return IL_OK;
    /* Deferred, so that two rows can swap their values; but ON CONFLICT and foreign keys, which a
     * user's table may need, take no such constraint. */
    return alter_alone(connection, arena, table, index,
                       SQL("ALTER TABLE %T ADD CONSTRAINT %I %s USING INDEX %I%s", table, name,
                           kind == IL_OBJECT_PRIMARY_KEY && !key.count ? "PRIMARY KEY" : "UNIQUE",
                           name, is_ours ? " DEFERRABLE INITIALLY DEFERRED" : ""),
                       err);
}

/* In a table of our own, only a primary key has made columns NOT NULL. */
static il_status drop(il_connection *connection, il_arena *arena, const il_table *table,
                      const char *name, il_error *err) {
    il_rows keyed = {0};
    if (il_starts_with(table->schema, IL_OWN_SCHEMA_PREFIX))
        IL_TRY(il_fetch_plainf(connection, arena, &keyed, err,
                               "SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = "
                               "conrelid AND attnum = ANY (conkey)"
                               " WHERE conrelid = %L::regclass AND conname = %L AND contype = 'p'",
                               il_postgres_quoted(arena, table), name));
    il_sql *change = SQL("ALTER TABLE %T DROP CONSTRAINT IF EXISTS %I; DROP INDEX IF EXISTS %I.%I",
                         table, name, table->schema, name);
    for (size_t i = 0; i < keyed.count; i++)
        il_sql_append(change, "; ALTER TABLE %T ALTER %I DROP NOT NULL", table,
                      il_cell(&keyed, i, 0));
    return alter_alone(connection, arena, table, NULL, change, err);
}

const il_object_backend il_postgres_objects = {list, add, drop};
