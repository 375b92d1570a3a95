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

const char *il_meta_schema(const il_connection *connection) {
    return connection->only_schema ? connection->only_schema : IL_META_SCHEMA;
}

static il_table scratch_home(const il_connection *connection) {
    return connection->backend->scratch_lasts ? (il_table){.schema = il_meta_schema(connection)}
                                              : connection->backend->scratch_home;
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
    const il_naming *naming = &il_connection_dialect(connection)->naming;
    const bool exact = naming->folds && !naming->upper_case;
    *catalog = (il_catalog){.by_label = exact ? il_map_new_exact(arena) : il_map_new(arena)};
    return connection->backend->list(connection, arena, scope, catalog, err);
}

il_status il_catalog_read(il_connection *connection, il_arena *arena, il_catalog *catalog,
                          il_error *err) {
    return il_catalog_list(connection, arena, &(il_table){.schema = connection->only_schema},
                           catalog, err);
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
    if (connection->backend->describe_table)
        return connection->backend->describe_table(connection, arena, table, columns, err);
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
    const bool is_meta = connection->backend->scratch_lasts && !table->catalog &&
                         il_equal(table->schema, il_meta_schema(connection));
    if (!table->schema || (is_meta && connection->has_meta_schema)) return IL_OK;
    pthread_mutex_lock(&connection->database->lock);
    il_status status = create_schema(connection, table, err);
    if (il_lost_race(connection, status, err)) status = create_schema(connection, table, err);
    pthread_mutex_unlock(&connection->database->lock);
    connection->has_meta_schema |= is_meta && status == IL_OK;
    return status;
}

il_status il_schema_drop(il_connection *connection, const char *schema, il_error *err) {
    if (il_equal_nocase(schema, connection->backend->home_schema) ||
        (connection->backend->drops_cascade && !il_equal(schema, connection->only_schema)))
        return IL_OK;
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
    il_table table = scratch_home(connection);
    table.name = il_format(arena, "%s%" PRId64 "_%s", scratch_prefix, il_now() / IL_SECOND,
                           il_random_token(arena));
    if (connection->backend->scratch_lasts)
        IL_PUSH(connection->arena, connection->scratch_names,
                il_strdup(connection->arena, table.name));
    return table;
}

bool il_shared_scratch_open(il_connection *connection, il_arena *arena, il_table *place) {
    const char *attach = connection->backend->attach_memory;
    *place = (il_table){il_format(arena, "%s%s", scratch_prefix, il_random_token(arena)), "shared"};
    il_error refusal = {0};
    const bool is_attached =
        attach && il_executef(connection, &refusal, attach, place->catalog) == IL_OK;
    const bool is_open = is_attached && il_schema_ensure(connection, place, &refusal) == IL_OK;
    if (is_attached && !is_open) il_shared_scratch_close(connection, place);
    il_error_clear(&refusal);
    return is_open;
}

void il_shared_scratch_close(il_connection *connection, const il_table *place) {
    il_error ignored = {0};
    connection->shields++;
    il_executef(connection, &ignored, connection->backend->detach, place->catalog);
    connection->shields--;
    il_error_clear(&ignored);
}

bool il_is_scratch(const il_connection *connection, const il_table *table) {
    return il_equal(table->schema, scratch_home(connection).schema) &&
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
        il_table table = scratch_home(connection);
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

static il_status count_rows(il_connection *connection, const il_table *table, int64_t *rows,
                            il_error *err) {
    il_arena *arena = il_arena_new();
    const il_status status = il_fetch_int(
        connection,
        il_sql_format(arena, il_connection_dialect(connection), "SELECT count(*) FROM %T", table),
        rows, err);
    il_arena_free(arena);
    return status;
}

static il_status create_as(il_connection *connection, il_arena *arena, const il_table *table,
                           const il_sql *query, int64_t *rows, il_error *err) {
    const il_backend *backend = connection->backend;
    const il_table name = il_qualified(connection, table);
    const char *kind = backend->scratch_lasts ? backend->scratch_kind : "TEMPORARY ";
    return il_execute(connection,
                      il_sql_format(arena, query->dialect, "CREATE %sTABLE %T %sAS %Q",
                                    kind && il_is_scratch(connection, table) ? kind : "", &name,
                                    using_clause(arena, il_table_format(connection, table)), query),
                      rows, err);
}

static il_status create_storable(il_connection *connection, il_arena *arena, const il_table *table,
                                 const il_sql *query, int64_t *rows, il_error *err) {
    const il_status status = create_as(connection, arena, table, query, rows, err);
    if (status != IL_EENGINE || !connection->backend->make_storable) return status;
    il_error ignored = {0}; /* the first error says more */
    const bool is_mended = connection->backend->make_storable(connection, arena, err->message,
                                                              &query, &ignored) == IL_OK &&
                           query;
    il_error_clear(&ignored);
    if (!is_mended) return status;
    il_error_clear(err);
    return create_as(connection, arena, table, query, rows, err);
}

static il_status create_table(il_connection *connection, il_arena *arena, const il_table *table,
                              const il_sql *query, int64_t *rows, il_error *err) {
    const il_backend *backend = connection->backend;
    il_table name = il_qualified(connection, table);
    if (il_is_scratch(connection, table) && backend->scratch_lasts)
        IL_TRY(il_schema_ensure(connection, table, err));
    int64_t count = -1;
    if (connection->label) { /* only an INSERT has a witness */
        IL_TRY(create_storable(
            connection, arena, table,
            il_sql_format(arena, query->dialect, "SELECT * FROM (%Q\n) AS _s LIMIT 0", query), NULL,
            err));
        IL_TRY(il_table_insert(
            connection, il_sql_format(arena, query->dialect, "INSERT INTO %T %Q", &name, query),
            err));
    } else {
        IL_TRY(create_storable(connection, arena, table, query, &count, err));
    }
    if (rows && count < 0) IL_TRY(count_rows(connection, &name, &count, err));
    if (rows) *rows = count;
    return backend->table_filled ? backend->table_filled(connection, &name, err) : IL_OK;
}

il_status il_table_insert(il_connection *connection, const il_sql *statement, il_error *err) {
    if (!connection->label) return il_execute(connection, statement, NULL, err);
    return connection->backend->witnesses->insert(connection, statement->buf.arena, statement,
                                                  connection->label, err);
}

il_status il_table_copy(il_connection *connection, const il_table *table, const il_table *from,
                        int64_t *rows, il_error *err) {
    const char *clone = connection->backend->lasting_clone;
    if (clone) {
        IL_TRY(il_executef(connection, err, clone, table, from));
        return rows ? count_rows(connection, table, rows, err) : IL_OK;
    }
    il_arena *arena = il_arena_new();
    const il_status status = create_table(
        connection, arena, table,
        il_sql_format(arena, il_connection_dialect(connection), "SELECT * FROM %T", from), rows,
        err);
    il_arena_free(arena);
    return status;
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
    il_arena *arena = il_arena_new();
    il_status status =
        own_way ? own_way(connection, arena, &name, column, err)
                : il_alter_under_views(connection, &name,
                                       il_sql_format(arena, il_connection_dialect(connection),
                                                     format, &name, column->name, column->type),
                                       err);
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
    const char *options = connection->backend->replace_options;
    return il_alter_under_views(
        connection, table,
        il_sql_format(arena, dialect, "CREATE OR REPLACE TABLE %T %s%sAS SELECT %Q FROM %T", table,
                      using_clause(arena, connection->backend->table_format),
                      options ? options : "", selection, table),
        err);
}

il_status il_column_retype(il_connection *connection, const il_table *table,
                           const il_column *column, il_error *err) {
    return alter_column(connection, connection->backend->column_retype,
                        "ALTER TABLE %T ALTER COLUMN %I TYPE %s", table, column, err);
}
