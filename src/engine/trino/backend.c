#include "engine/trino/trino.h"

static const il_remedy remedies[] = {
    {"UNREACHABLE", IL_EENGINE,
     "check that Trino is running, and its host and port; `tls` and `ca_file` in the address set "
     "up TLS"},
    {"UNAUTHORIZED", IL_EENGINE, "check the user, and the password or the token, in the address"},
    {"QUERY_TEXT_TOO_LARGE", IL_EENGINE,
     "raise query.max-length on the server; loading rows needs its default of 1,000,000"},
    {"VIEW_IS_STALE", IL_EENGINE,
     "a table below the view has other columns now; `interlace run --full-refresh` makes a model's "
     "view anew"},
    {"MISSING_SCHEMA_NAME", IL_EENGINE,
     "that is no model, or none that is published; name any other table with its schema"},
    {"NO_VIEWS", IL_EREFUSED,
     "Interlace publishes views; use an Iceberg catalog that holds them, such as one on a Hive "
     "metastore or Glue"},
    {"NO_MERGE", IL_EREFUSED, "strategies need MERGE; use an Iceberg table with format_version 2"},
    {"NO_SUCH_TYPE", IL_EENGINE,
     "cast the column to a type that Iceberg has, such as varchar or timestamp(6)"},
};

/* Without it, Trino drops the ORDER BY of a query that is put into brackets. */
static const char *const session_settings[] = {"skip_redundant_sort", "false", NULL};

static const char *catalog_of(const il_connection *connection, const il_table *table) {
    return table->catalog ? table->catalog : il_connection_engine(connection)->catalog;
}

static il_status require_iceberg(il_connection *connection, il_arena *arena, const char *catalog,
                                 il_error *err) {
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT catalog_name, connector_name FROM system.metadata.catalogs"));
    const char *connector = NULL;
    il_strings lakes = {0};
    for (size_t i = 0; i < rows.count; i++) {
        if (il_equal_nocase(il_cell(&rows, i, 0), catalog)) connector = il_cell(&rows, i, 1);
        if (il_equal(il_cell(&rows, i, 1), "iceberg")) IL_PUSH(arena, lakes, il_cell(&rows, i, 0));
    }
    if (il_equal(connector, "iceberg")) return IL_OK;
    if (connector)
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "the catalog \"%s\" has the connector %s; Interlace writes only to Iceberg, "
                     "which can MERGE and hold views",
                     catalog, connector);
    else
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "Trino has no catalog \"%s\"", catalog);
    if (!lakes.count)
        return il_hint(err, "add a catalog with connector.name=iceberg to the server");
    return il_hint(err, "its Iceberg catalogs are %s", il_join(arena, lakes, ", "));
}

static il_status open_session(il_connection *connection, il_error *err) {
    IL_TRY(il_hosted_open(connection, err));
    IL_TRY(il_hosted_connect(connection, err));
    return require_iceberg(connection, connection->arena, il_connection_engine(connection)->catalog,
                           err);
}

static il_status schema_ensure(il_connection *connection, const il_table *table, il_error *err) {
    const char *catalog = catalog_of(connection, table);
    if (!il_equal_nocase(catalog, il_connection_engine(connection)->catalog))
        IL_TRY(require_iceberg(connection, connection->arena, catalog, err));
    return il_executef(connection, err, "CREATE SCHEMA IF NOT EXISTS %I.%I", catalog,
                       table->schema);
}

static il_status list(il_connection *connection, il_arena *arena, const il_table *scope,
                      il_catalog *catalog, il_error *err) {
    const char *home = catalog_of(connection, scope);
    const il_sql *wanted =
        scope->schema ? il_sql_format(arena, &il_trino, "= %L", il_lower(arena, scope->schema))
                      : il_sql_format(arena, &il_trino, "<> 'information_schema'");
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT table_schema, table_name, max(definition) FROM ("
                           "SELECT table_schema, table_name, NULL AS definition FROM "
                           "%I.information_schema.tables WHERE table_schema %Q"
                           " UNION ALL SELECT table_schema, table_name, view_definition FROM "
                           "%I.information_schema.views WHERE table_schema %Q"
                           " UNION ALL SELECT schema_name, NULL, NULL FROM "
                           "%I.information_schema.schemata WHERE schema_name %Q) GROUP BY 1, 2",
                           home, wanted, home, wanted, home, wanted));
    il_catalog_add_fixed(arena, catalog, &il_trino, &rows);
    return IL_OK;
}

/* A table function can pass any query on to a connector's own database. */
static il_status confine(il_connection *connection, il_arena *arena, const il_sql *query,
                         il_error *err) {
    return il_confine_by_names(connection, arena, query, (const char *const[]){"table", NULL}, err);
}

static il_status define_view(il_connection *connection, il_arena *arena,
                             const il_view_change *change, const il_sql *query, il_columns columns,
                             il_error *err) {
    il_sql *statement = il_sql_format(arena, &il_trino, "CREATE %sVIEW %T",
                                      change->exists ? "OR REPLACE " : "", &change->view);
    if (change->description && *change->description)
        il_sql_append(statement, " COMMENT %L", change->description);
    IL_TRY(il_executef(connection, err, "%Q AS %Q", statement, query));
    const il_map texts = il_view_comments(arena, change);
    for (size_t i = 0; i < columns.count; i++) {
        const char *text = il_map_get(&texts, columns.items[i].name);
        if (text && *text)
            IL_TRY(il_executef(connection, err, "COMMENT ON COLUMN %T.%I IS %L", &change->view,
                               columns.items[i].name, text));
    }
    return IL_OK;
}

static il_status read_comments(il_connection *connection, il_arena *arena, const il_table *view,
                               il_rows *rows, il_error *err) {
    return il_fetch_plainf(connection, arena, rows, err,
                           "SELECT column_name, comment FROM information_schema.columns WHERE "
                           "table_schema = %L AND table_name = %L"
                           " UNION ALL SELECT '', comment FROM system.metadata.table_comments "
                           "WHERE catalog_name = %L AND schema_name = %L AND table_name = %L",
                           view->schema, view->name, il_lower(arena, catalog_of(connection, view)),
                           view->schema, view->name);
}

const il_backend il_trino_backend = {
    .driver = &il_hosted_driver,
    .hosted = &(const il_hosted){session_settings, remedies, IL_COUNT(remedies)},
    .fixed_views = &(const il_fixed_views){define_view, read_comments},
    .witnesses = &il_trino_witnesses,
    .markers_are_views = true,
    .scratch_lasts = true,
    .home_schema = "default",
    .text_type = "varchar",
    .version_query = "SELECT 'Trino ' || version()",
    .clone = "CREATE TABLE %T AS SELECT * FROM %T",
    .view_options = "",
    .open = open_session,
    .connect = il_hosted_connect,
    .describe = il_hosted_describe,
    .list = list,
    .confine = confine,
    .plan_export = il_trino_plan_export,
    .plan_import = il_trino_plan_import,
    .make_storable = il_trino_make_storable,
    .append_find = il_trino_append_find,
    .schema_ensure = schema_ensure,
    .column_retype = il_retype_by_rewriting,
};
