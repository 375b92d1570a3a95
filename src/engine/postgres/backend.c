#include "engine/adbc.h"
#include "engine/postgres/postgres.h"
#include "plan/names.h"

il_status il_postgres_probe(il_connection *connection, il_arena *arena, const il_sql *query,
                            const il_sql *question, il_rows *rows, il_error *err) {
    const bool nested = connection->in_transaction;
    il_status status = il_executef(connection, err, "%s; CREATE VIEW pg_temp.interlace_probe AS %Q",
                                   nested ? "SAVEPOINT probe" : "BEGIN", query);
    if (status == IL_OK) status = il_fetch_plain(connection, arena, question, rows, err);
    il_error ignored = {0};
    connection->shields++;
    il_executef(connection, &ignored, nested ? "ROLLBACK TO probe; RELEASE probe" : "ROLLBACK");
    connection->shields--;
    il_error_clear(&ignored);
    return status;
}

static il_status bind_names(il_connection *connection, il_arena *arena, const il_sql *query,
                            il_strings *names, il_error *err) {
    struct ArrowSchema schema = {0};
    IL_TRY(il_adbc_bind(connection, query, &schema, err));
    for (int64_t i = 0; i < schema.n_children; i++)
        IL_PUSH(arena, *names, il_strdup(arena, schema.children[i]->name));
    schema.release(&schema);
    return names->count ? IL_OK : il_fail(err, IL_EENGINE, "the query gives no columns");
}

/* The driver tells no precision or length, which only a relation's columns have. */
static il_status describe(il_connection *connection, il_arena *arena, const il_sql *query,
                          il_columns *columns, il_error *err) {
    il_strings names = {0};
    IL_TRY(bind_names(connection, arena, query, &names, err));
    const il_sql *types = il_sql_format(
        arena, &il_postgres,
        "SELECT CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod)"
        " ELSE format_type(atttypid, atttypmod) END"
        " FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid"
        " WHERE attrelid = 'pg_temp.interlace_probe'::regclass AND attnum > 0 ORDER BY attnum");
    il_rows rows;
    IL_TRY(il_postgres_probe(connection, arena,
                             il_sql_format(arena, &il_postgres, "SELECT * FROM %Q",
                                           il_numbered_source(arena, query, names.count)),
                             types, &rows, err));
    for (size_t i = 0; i < names.count; i++)
        IL_PUSH(arena, *columns, {names.items[i], il_cell(&rows, i, 0)});
    return IL_OK;
}

static il_status as_text(il_connection *connection, il_arena *arena, const il_sql **query,
                         il_error *err) {
    il_strings names = {0};
    IL_TRY(bind_names(connection, arena, *query, &names, err));
    *query = il_select_as_text(connection, arena, *query, names);
    return IL_OK;
}

/* What a view shows comes from its dependencies: reading its definition would wait for locks. */
static const char relations_query[] =
    "SELECT n.nspname, c.relname, c.relkind = 'v', shown.nspname, shown.relname"
    " FROM pg_namespace n"
    " LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"
    " LEFT JOIN LATERAL ("
    "  SELECT min(tn.nspname::text) AS nspname, min(t.relname::text) AS relname FROM pg_rewrite r"
    "  JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid"
    "   AND d.refclassid = 'pg_class'::regclass AND d.refobjid <> c.oid"
    "  JOIN pg_class t ON t.oid = d.refobjid JOIN pg_namespace tn ON tn.oid = t.relnamespace"
    "  WHERE r.ev_class = c.oid"
    "  HAVING min(t.oid) = max(t.oid) AND count(*) = c.relnatts) AS shown ON c.relkind = 'v'"
    " WHERE n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'"
    " AND n.nspname = coalesce(%L, n.nspname)";

static il_status list(il_connection *connection, il_arena *arena, const il_table *scope,
                      il_catalog *catalog, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, relations_query, scope->schema));
    il_map schemas = il_map_new_exact(arena);
    for (size_t i = 0; i < rows.count; i++) {
        const char *schema = il_cell(&rows, i, 0), *name = il_cell(&rows, i, 1);
        if (!il_map_get(&schemas, schema)) IL_PUSH(arena, catalog->schemas, schema);
        il_map_put(&schemas, schema, schema);
        if (!name) continue;
        il_relation *relation =
            il_catalog_add(arena, catalog, schema, name, il_equal(il_cell(&rows, i, 2), "true"));
        const il_table shown = {.schema = il_cell(&rows, i, 3), .name = il_cell(&rows, i, 4)};
        if (shown.name && il_starts_with(shown.schema, IL_OWN_SCHEMA_PREFIX))
            relation->shows = shown;
    }
    return IL_OK;
}

/* CREATE SCHEMA IF NOT EXISTS wants the right to create one, even if it exists. */
static il_status schema_ensure(il_connection *connection, const il_table *table, il_error *err) {
    il_arena *arena = il_arena_new();
    il_rows rows;
    il_status status =
        il_fetch_plainf(connection, arena, &rows, err,
                        "SELECT 1 FROM pg_namespace WHERE nspname = %L", table->schema);
    if (status == IL_OK && !rows.count)
        status = il_executef(connection, err, "CREATE SCHEMA IF NOT EXISTS %I", table->schema);
    il_arena_free(arena);
    return status;
}

/* A publication FOR ALL TABLES refuses to update or delete rows that it cannot identify. */
static il_status allow_changes(il_connection *connection, const il_table *scope, il_error *err) {
    il_arena *arena = il_arena_new();
    il_rows rows;
    il_status status = il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT c.oid::regclass::text FROM pg_class c WHERE EXISTS (SELECT FROM pg_publication)"
        " AND relnamespace = to_regnamespace(quote_ident(%L)) AND relname = coalesce(%L, relname)"
        " AND relkind = 'r' AND relreplident = 'd' AND pg_has_role(relowner, 'USAGE')"
        " AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND "
        "indimmediate)",
        scope->schema, scope->name);
    for (size_t i = 0; status == IL_OK && i < rows.count; i++)
        status = il_executef(connection, err, "ALTER TABLE %s REPLICA IDENTITY FULL",
                             il_cell(&rows, i, 0));
    il_arena_free(arena);
    return status;
}

static il_status index_drop(il_connection *connection, il_arena *arena, const il_table *table,
                            il_strings columns, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = %L::regclass"
        " AND NOT indisunique AND %L = (SELECT string_agg(attname, ' ' ORDER BY turn)"
        "  FROM unnest(indkey) WITH ORDINALITY AS listed(number, turn)"
        "  JOIN pg_attribute ON attrelid = indrelid AND attnum = number)",
        il_postgres_quoted(arena, table), il_join(arena, columns, " ")));
    for (size_t i = 0; i < rows.count; i++)
        IL_TRY(il_executef(connection, err, "DROP INDEX %s", il_cell(&rows, i, 0)));
    return IL_OK;
}

static il_status find_cascade(il_connection *connection, il_arena *arena, const il_table *table,
                              const char **child, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = %L::regclass"
        " AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd') ORDER BY 1",
        il_postgres_quoted(arena, table)));
    *child = rows.count ? il_cell(&rows, 0, 0) : NULL;
    return IL_OK;
}

/* The next model reads the table long before autovacuum would measure it. */
static il_status table_filled(il_connection *connection, const il_table *table, il_error *err) {
    if (il_is_scratch(connection, table)) return IL_OK;
    return il_executef(connection, err, "ANALYZE %T", table);
}

const il_backend il_postgres_backend = {
    .driver = &il_adbc_driver,
    .objects = &il_postgres_objects,
    .transactions = true,
    .keeps_comments = true,
    .scratch_home = {.schema = "pg_temp"},
    .home_schema = "public",
    .text_type = "text",
    .version_query =
        "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)",
    .view_options = "",
    .await_writers = "LOCK TABLE %T IN SHARE MODE",
    .hold_name = "DO $$BEGIN PERFORM pg_advisory_xact_lock(hashtextextended(%L, 0)); END$$",
    .open = il_postgres_open,
    .connect = il_adbc_connect,
    .describe = describe,
    .as_text = as_text,
    .list = list,
    .confine = il_postgres_confine,
    .plan_export = il_postgres_plan_export,
    .plan_import = il_postgres_plan_import,
    .schema_ensure = schema_ensure,
    .table_filled = table_filled,
    .allow_changes = allow_changes,
    .index_drop = index_drop,
    .find_cascade = find_cascade,
    .views_prepare = il_postgres_views_prepare,
    .views_publish = il_postgres_views_publish,
    .column_add = il_postgres_column_add,
    .column_retype = il_postgres_column_retype,
};
