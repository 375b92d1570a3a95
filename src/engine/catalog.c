#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "engine/backend.h"

static const char scratch_prefix[] = "interlace_scratch_";

il_table il_qualified(const il_connection *connection, const il_table *table) {
    il_table qualified = *table;
    if (!table->catalog && table->schema) qualified.catalog = connection->database->catalog;
    return qualified;
}

il_relation *il_catalog_add(il_arena *arena, il_catalog *catalog, const char *schema,
                            const char *name, bool is_view) {
    il_relation *relation = IL_NEW(arena, il_relation);
    *relation = (il_relation){.table = {.schema = schema, .name = name}, .is_view = is_view};
    IL_PUSH(arena, catalog->relations, relation);
    il_map_put(&catalog->by_label, il_table_label(arena, &relation->table), relation);
    return relation;
}

il_status il_catalog_list(il_connection *connection, il_arena *arena, const il_table *scope,
                          il_catalog *catalog, il_error *err) {
    /* In Postgres, "Orders" and "orders" are two relations. */
    bool exact = il_connection_dialect(connection)->naming.folds;
    *catalog = (il_catalog){.by_label = exact ? il_map_new_exact(arena) : il_map_new(arena)};
    return connection->backend->list(connection, arena, scope, catalog, err);
}

il_status il_catalog_read(il_connection *connection, il_arena *arena, il_catalog *catalog,
                          il_error *err) {
    return il_catalog_list(connection, arena, &(il_table){0}, catalog, err);
}

il_status il_table_exists(il_connection *connection, const il_table *table, bool *exists,
                          il_error *err) {
    il_arena *arena = il_arena_new();
    il_table wanted = *table;
    if (!wanted.schema) wanted.schema = connection->backend->home_schema;
    il_catalog catalog;
    il_status status = il_catalog_list(connection, arena, &wanted, &catalog, err);
    wanted.catalog = NULL;
    *exists = il_map_get(&catalog.by_label, il_table_label(arena, &wanted)) != NULL;
    il_arena_free(arena);
    return status;
}

il_status il_describe_table(il_connection *connection, il_arena *arena, const il_table *table,
                            il_columns *columns, il_error *err) {
    const il_sql *query =
        il_sql_format(arena, il_connection_dialect(connection), "SELECT * FROM %T", table);
    return il_describe(connection, arena, query, columns, err);
}

il_status il_table_await_writers(il_connection *connection, const il_table *table, il_error *err) {
    if (!connection->backend->await_writers) return IL_OK;
    IL_TRY(il_begin(connection, err));
    il_status status = il_executef(connection, err, connection->backend->await_writers, table);
    il_rollback(connection);
    return status;
}

static il_table schema_of(const il_connection *connection, const il_table *table) {
    return (il_table){.schema = il_qualified(connection, table).catalog, .name = table->schema};
}

bool il_lost_race(const il_connection *connection, il_status status, il_error *err) {
    if (status != IL_EENGINE || connection->in_transaction ||
        !connection->database->config->type->is_server)
        return false;
    il_error_clear(err);
    return true;
}

static il_status create_schema(il_connection *connection, const il_table *table, il_error *err) {
    const il_backend *backend = connection->backend;
    const il_table schema = schema_of(connection, table);
    return backend->schema_ensure
               ? backend->schema_ensure(connection, table, err)
               : il_executef(connection, err, "CREATE SCHEMA IF NOT EXISTS %T", &schema);
}

/* One at a time, because IF NOT EXISTS does not keep two creators from colliding. */
il_status il_schema_ensure(il_connection *connection, const il_table *table, il_error *err) {
    if (!table->schema) return IL_OK;
    pthread_mutex_lock(&connection->database->lock);
    il_status status = create_schema(connection, table, err);
    if (il_lost_race(connection, status, err)) status = create_schema(connection, table, err);
    pthread_mutex_unlock(&connection->database->lock);
    return status;
}

il_status il_schema_drop(il_connection *connection, const char *schema, il_error *err) {
    if (il_equal_nocase(schema, connection->backend->home_schema)) return IL_OK;
    il_arena *arena = il_arena_new();
    il_table scope = {.schema = schema}, name = schema_of(connection, &scope);
    il_catalog catalog;
    il_status status = il_catalog_list(connection, arena, &scope, &catalog, err);
    if (status == IL_OK && catalog.schemas.count && !catalog.relations.count) {
        status = il_executef(connection, err, "DROP SCHEMA %T", &name);
        /* It holds something else of the user's, such as a function, or is not ours to drop. */
        if (status == IL_EENGINE && !connection->in_transaction) {
            il_error_clear(err);
            status = IL_OK;
        }
    }
    il_arena_free(arena);
    return status;
}

il_table il_scratch_table(il_connection *connection, il_arena *arena) {
    il_table table = connection->backend->scratch_home;
    table.name = il_format(arena, "%s%" PRId64 "_%s", scratch_prefix, il_now() / IL_SECOND,
                           il_random_token(arena));
    if (connection->backend->scratch_lasts)
        IL_PUSH(connection->arena, connection->scratch_names,
                il_strdup(connection->arena, table.name));
    return table;
}

bool il_is_scratch(const il_connection *connection, const il_table *table) {
    return il_equal(table->schema, connection->backend->scratch_home.schema) &&
           il_starts_with(table->name, scratch_prefix);
}

static void forget_scratch(il_connection *connection, const char *name) {
    il_strings *names = &connection->scratch_names;
    for (size_t i = 0; i < names->count; i++)
        if (il_equal(names->items[i], name)) names->items[i] = names->items[--names->count];
}

void il_scratch_drop_all(il_connection *connection) {
    while (connection->scratch_names.count) {
        il_error ignored = {0};
        il_table table = connection->backend->scratch_home;
        table.name = connection->scratch_names.items[0];
        il_relation_drop(connection, &table, false, &ignored);
        il_error_clear(&ignored);
    }
}

il_status il_scratch_sweep(il_connection *connection, const il_catalog *catalog, int64_t before,
                           il_error *err) {
    for (size_t i = 0; i < catalog->relations.count; i++) {
        const il_table *table = &catalog->relations.items[i]->table;
        if (il_is_scratch(connection, table) &&
            strtoll(table->name + strlen(scratch_prefix), NULL, 10) <= before / IL_SECOND)
            IL_TRY(il_relation_drop(connection, table, false, err));
    }
    return IL_OK;
}

const char *il_table_format(const il_connection *connection, const il_table *table) {
    const il_backend *backend = connection->backend;
    return il_is_scratch(connection, table) ? backend->scratch_format : backend->table_format;
}

static const char *using_clause(il_arena *arena, const char *format) {
    return format ? il_format(arena, "USING %s ", format) : "";
}

static il_status create_table(il_connection *connection, il_arena *arena, const il_table *table,
                              const il_sql *query, int64_t *rows, il_error *err) {
    const il_backend *backend = connection->backend;
    il_table name = il_qualified(connection, table);
    bool scratch = il_is_scratch(connection, table);
    if (scratch && backend->scratch_lasts) IL_TRY(il_schema_ensure(connection, table, err));
    int64_t count = 0;
    IL_TRY(il_execute(connection,
                      il_sql_format(arena, query->dialect, "CREATE %sTABLE %T %sAS %Q",
                                    scratch && !backend->scratch_lasts ? "TEMPORARY " : "", &name,
                                    using_clause(arena, il_table_format(connection, table)), query),
                      &count, err));
    if (rows && count < 0)
        IL_TRY(il_fetch_int(connection,
                            il_sql_format(arena, query->dialect, "SELECT count(*) FROM %T", &name),
                            &count, err));
    if (rows) *rows = count;
    return backend->table_filled ? backend->table_filled(connection, &name, err) : IL_OK;
}

il_status il_table_create(il_connection *connection, const il_table *table, const il_sql *query,
                          int64_t *rows, il_error *err) {
    il_arena *arena = il_arena_new();
    il_status status = create_table(connection, arena, table, query, rows, err);
    il_arena_free(arena);
    return status;
}

il_status il_scratch_clone(il_connection *connection, const il_table *scratch, const il_table *from,
                           il_error *err) {
    assert(connection->backend->clone);
    IL_TRY(il_schema_ensure(connection, scratch, err));
    return il_executef(connection, err, connection->backend->clone, scratch, from);
}

il_status il_view_create(il_connection *connection, const il_table *view, const il_sql *query,
                         il_error *err) {
    il_table name = il_qualified(connection, view);
    return il_executef(connection, err, "CREATE VIEW %T %sAS %Q", &name,
                       connection->backend->view_options, query);
}

il_status il_relation_drop(il_connection *connection, const il_table *table, bool is_view,
                           il_error *err) {
    il_table name = il_qualified(connection, table);
    forget_scratch(connection, table->name);
    connection->shields++;
    il_status status =
        il_executef(connection, err, "DROP %s IF EXISTS %T", is_view ? "VIEW" : "TABLE", &name);
    connection->shields--;
    return status;
}

il_status il_table_allow_changes(il_connection *connection, const il_table *scope, il_error *err) {
    const il_backend *backend = connection->backend;
    return backend->allow_changes ? backend->allow_changes(connection, scope, err) : IL_OK;
}

il_status il_index_drop(il_connection *connection, il_arena *arena, const il_table *table,
                        il_strings columns, il_error *err) {
    return connection->backend->index_drop(connection, arena, table, columns, err);
}

il_status il_table_find_cascade(il_connection *connection, il_arena *arena, const il_table *table,
                                const char **child, il_error *err) {
    const il_backend *backend = connection->backend;
    *child = NULL;
    return backend->find_cascade ? backend->find_cascade(connection, arena, table, child, err)
                                 : IL_OK;
}

il_status il_database_copy(il_connection *connection, const char *to, il_error *err) {
    return connection->backend->copy(connection, connection->arena, to, err);
}

typedef il_status column_change(il_connection *, il_arena *, const il_table *, const il_column *,
                                il_error *);

static il_status alter_column(il_connection *connection, column_change *own_way, const char *format,
                              const il_table *table, const il_column *column, il_error *err) {
    il_table name = il_qualified(connection, table);
    if (!own_way) return il_executef(connection, err, format, &name, column->name, column->type);
    il_arena *arena = il_arena_new();
    il_status status = own_way(connection, arena, &name, column, err);
    il_arena_free(arena);
    return status;
}

il_status il_column_add(il_connection *connection, const il_table *table, const il_column *column,
                        il_error *err) {
    return alter_column(connection, connection->backend->column_add,
                        "ALTER TABLE %T ADD COLUMN %I %s", table, column, err);
}

il_status il_retype_by_rewriting(il_connection *connection, il_arena *arena, const il_table *table,
                                 const il_column *column, il_error *err) {
    const il_dialect *dialect = il_connection_dialect(connection);
    il_columns columns;
    IL_TRY(il_describe_table(connection, arena, table, &columns, err));
    il_rows values;
    IL_TRY(il_fetch_plainf(connection, arena, &values, err,
                           "SELECT 1 FROM %T WHERE %I IS NOT NULL LIMIT 1", table, column->name));
    il_sql *selection = il_sql_new(arena, dialect);
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = columns.items[i].name;
        const bool is_retyped = il_equal_nocase(name, column->name);
        il_sql_append(selection, i ? ", " : "");
        if (is_retyped && values.count)
            il_sql_append(selection, "CAST(%I AS %s) AS ", name, column->type);
        else if (is_retyped) /* its old type may have no cast to the new one */
            il_sql_append(selection, "CAST(NULL AS %s) AS ", column->type);
        il_sql_append(selection, "%I", name);
    }
    return il_executef(connection, err, "CREATE OR REPLACE TABLE %T %sAS SELECT %Q FROM %T", table,
                       using_clause(arena, connection->backend->table_format), selection, table);
}

il_status il_column_retype(il_connection *connection, const il_table *table,
                           const il_column *column, il_error *err) {
    return alter_column(connection, connection->backend->column_retype,
                        "ALTER TABLE %T ALTER COLUMN %I TYPE %s", table, column, err);
}
