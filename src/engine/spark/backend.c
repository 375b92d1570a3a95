#include <string.h>

#include "engine/spark/spark.h"
#include "sql/token.h"

static const char needs_delta[] =
    "start the server with Delta Lake's jars, its session extension and its catalog";

static const il_remedy remedies[] = {
    {"UNAVAILABLE", IL_EENGINE, "check that Spark Connect is running, and its host and port"},
    {"UNAUTHENTICATED", IL_EENGINE, "check the token in the URL"},
    {"DATA_SOURCE_NOT_FOUND", IL_EENGINE, needs_delta},
    {"DELTA_CONFIGURE_SPARK_SESSION", IL_EENGINE, needs_delta},
    {"INVALID_HANDLE.SESSION", IL_EENGINE,
     "the server has ended the session; run the command again"},
};

/* Column mapping lets Delta hold any column name. Substitution would expand ${...} in literals. */
static const char *const session_settings[] = {
    "spark.sql.session.timeZone",
    "UTC",
    "spark.sql.variable.substitute",
    "false",
    "spark.sql.sources.default",
    "delta",
    "spark.databricks.delta.properties.defaults.columnMapping.mode",
    "name",
    NULL,
};

static il_status append_find(il_connection *connection, il_arena *arena, const il_table *table,
                             const char *token, bool *found, il_error *err) {
    il_value *request = il_object(arena), *reply = NULL;
    il_put_string(request, "table", il_sql_format(arena, &il_spark, "%T", table)->buf.text);
    il_put_string(request, "token", token);
    IL_TRY(il_hosted_ask(connection, "find_append", request, NULL, &reply, err));
    *found = il_get_bool(reply, "found");
    return IL_OK;
}

static il_status as_text(il_connection *connection, il_arena *arena, const il_sql **query,
                         il_error *err) {
    il_columns columns;
    IL_TRY(il_describe(connection, arena, *query, &columns, err));
    il_strings names = {0};
    for (size_t i = 0; i < columns.count; i++) IL_PUSH(arena, names, columns.items[i].name);
    *query = il_select_as_text(connection, arena, *query, names);
    return IL_OK;
}

/* The rest of the line that starts with `label`, in what SHOW TABLE EXTENDED tells of a relation.
 */
static const char *fact(il_arena *arena, const char *information, const char *label) {
    const char *start = strstr(information, label);
    if (!start) return NULL;
    start += strlen(label);
    return il_strndup(arena, start, strcspn(start, "\n"));
}

static il_status list_schema(il_connection *connection, il_arena *arena, const char *schema,
                             il_catalog *catalog, il_error *err) {
    enum { NAME = 1, IS_TEMPORARY, INFORMATION };
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "SHOW TABLE EXTENDED IN %I LIKE '*'",
                           schema));
    for (size_t i = 0; i < rows.count; i++) {
        if (il_equal(il_cell(&rows, i, IS_TEMPORARY), "true")) continue;
        const char *definition = fact(arena, il_cell(&rows, i, INFORMATION), "\nView Text: ");
        il_relation *relation =
            il_catalog_add(arena, catalog, schema, il_cell(&rows, i, NAME), definition != NULL);
        if (definition) relation->shows = il_shown_table(arena, &il_spark, definition);
    }
    return IL_OK;
}

static il_status list_other_catalog(il_connection *connection, il_arena *arena,
                                    const il_table *scope, il_catalog *catalog, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "SHOW TABLES IN %I.%I", scope->catalog,
                           scope->schema));
    for (size_t i = 0; i < rows.count; i++)
        il_catalog_add(arena, catalog, scope->schema, il_cell(&rows, i, 1), false);
    return IL_OK;
}

static il_status list(il_connection *connection, il_arena *arena, const il_table *scope,
                      il_catalog *catalog, il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           scope->catalog ? "SHOW SCHEMAS IN %I" : "SHOW SCHEMAS", scope->catalog));
    for (size_t i = 0; i < rows.count; i++) {
        const char *schema = il_cell(&rows, i, 0);
        if (*schema == '`') schema = il_strndup(arena, schema + 1, strlen(schema) - 2);
        if (scope->schema && !il_equal_nocase(schema, scope->schema)) continue;
        IL_PUSH(arena, catalog->schemas, schema);
        IL_TRY(scope->catalog ? list_other_catalog(connection, arena, scope, catalog, err)
                              : list_schema(connection, arena, schema, catalog, err));
    }
    return IL_OK;
}

/* Spark reads a file as `format`.`path`, and calls any Java method through these functions. */
static il_status confine(il_connection *connection, il_arena *arena, const il_sql *query,
                         il_error *err) {
    static const char *const reaching[] = {"reflect",    "try_reflect", "java_method",
                                           "identifier", "read_files",  "python_worker_logs",
                                           NULL};
    IL_TRY(il_confine_by_names(connection, arena, query, reaching, err));
    for (il_token token = il_token_next(query, 0); token.kind != IL_TOKEN_END;) {
        const il_token following = il_token_next(query, token.end);
        if (il_token_is(query, token, "using") && following.kind == IL_TOKEN_STRING)
            return il_refuse_reach(err, "the script", il_token_value(arena, query, following));
        token = following;
    }
    return IL_OK;
}

/* On one line, as the catalog's listing is read line by line. */
static void append_comment(il_sql *statement, const char *text) {
    if (!text || !*text) return;
    il_arena *arena = statement->buf.arena;
    il_sql_append(statement, " COMMENT %L", il_join(arena, il_split(arena, text, "\r\n"), " "));
}

/* A view that lists its columns cannot follow its table to further ones. */
static il_status view_with_comments(il_connection *connection, il_arena *arena,
                                    const il_view_change *change, il_error *err) {
    const il_map texts = il_view_comments(arena, change);
    il_columns columns = {0};
    if (texts.count && !change->may_grow)
        IL_TRY(il_describe_table(connection, arena, &change->shows, &columns, err));
    il_sql *statement = il_sql_format(arena, &il_spark, "CREATE %sVIEW %T",
                                      change->exists ? "OR REPLACE " : "", &change->view);
    for (size_t i = 0; i < columns.count; i++) {
        il_sql_append(statement, "%s%I", i ? ", " : " (", columns.items[i].name);
        append_comment(statement, il_map_get(&texts, columns.items[i].name));
    }
    il_sql_append(statement, columns.count ? ")" : "");
    append_comment(statement, change->description);
    il_sql_append(statement, " %sAS SELECT * FROM %T",
                  columns.count ? "" : connection->backend->view_options, &change->shows);
    return il_execute(connection, statement, NULL, err);
}

const il_backend il_spark_backend = {
    .view_with_comments = view_with_comments,
    .driver = &il_hosted_driver,
    .hosted = &(const il_hosted){session_settings, remedies, IL_COUNT(remedies)},
    .markers_are_views = true,
    .scratch_lasts = true,
    .home_schema = "default",
    .text_type = "string",
    .version_query = "SELECT 'Spark ' || split(version(), ' ')[0]",
    .table_format = "delta",
    .scratch_format = "parquet", /* without a log, it is much quicker to make */
    .clone = "CREATE TABLE %T SHALLOW CLONE %T",
    .commit_label = "spark.databricks.delta.commitInfo.userMetadata",
    .view_options = "WITH SCHEMA EVOLUTION ",
    .open = il_hosted_open,
    .connect = il_hosted_connect,
    .describe = il_hosted_describe,
    .as_text = as_text,
    .list = list,
    .confine = confine,
    .plan_export = il_spark_plan_export,
    .plan_import = il_spark_plan_import,
    .append_find = append_find,
    .column_retype = il_retype_by_rewriting,
};
