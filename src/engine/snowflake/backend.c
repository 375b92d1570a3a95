#include <string.h>

#include "engine/adbc.h"
#include "engine/snowflake/snowflake.h"
#include "sql/phrases.h"
#include "sql/token.h"
#include "sql/types.h"

static const char *stored(il_arena *arena, const char *name) {
    return il_own_name(arena, &il_snowflake, name);
}

static il_status as_text(il_connection *connection, il_arena *arena, const il_sql **query,
                         il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe(connection, arena, *query, &columns, err));
    il_sql *texts = il_sql_format(arena, &il_snowflake, "SELECT ");
    for (size_t i = 0; i < columns.count; i++)
        il_sql_append(texts, "%s%Q AS %I", i ? ", " : "",
                      il_phrase_text(il_sql_format(arena, &il_snowflake, "c%d", (int)i + 1),
                                     columns.items[i].type),
                      columns.items[i].name);
    il_sql_append(texts, " FROM %Q", il_numbered_source(arena, *query, columns.count));
    il_keep_order(texts, *query, columns, "q.c");
    *query = texts;
    return IL_OK;
}

static const char *database_of(const il_connection *connection, il_arena *arena,
                               const il_table *table) {
    return stored(arena,
                  table->catalog ? table->catalog : il_connection_engine(connection)->catalog);
}

/* Not SHOW, which stops at 10,000 objects. */
static il_status list(il_connection *connection, il_arena *arena, const il_table *scope,
                      il_catalog *catalog, il_error *err) {
    const char *database = database_of(connection, arena, scope);
    const il_sql *wanted =
        scope->schema ? il_sql_format(arena, &il_snowflake, "= %L", stored(arena, scope->schema))
                      : il_sql_format(arena, &il_snowflake, "<> 'INFORMATION_SCHEMA'");
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(
        connection, arena, &rows, err,
        "SELECT table_schema, table_name, coalesce(view_definition, '') AS definition FROM "
        "%I.information_schema.views WHERE table_schema %Q"
        " UNION ALL SELECT table_schema, table_name, NULL FROM %I.information_schema.tables WHERE "
        "table_type <> 'VIEW' AND table_schema %Q"
        " UNION ALL SELECT schema_name, NULL, NULL FROM %I.information_schema.schemata WHERE "
        "schema_name %Q",
        database, wanted, database, wanted, database, wanted));
    il_catalog_add_fixed(arena, catalog, &il_snowflake, &rows);
    return IL_OK;
}

/* A schema that is made becomes the session's, where names without one would be looked for first.
 * So the session goes to Interlace's own, which has none of the users' names, or else to PUBLIC. */
static il_status ensure_and_leave(il_connection *connection, il_arena *arena, const il_table *table,
                                  il_error *err) {
    const char *database = database_of(connection, arena, table),
               *schema = stored(arena, table->schema);
    const char *home = database_of(connection, arena, &(il_table){0}),
               *meta = stored(arena, il_meta_schema(connection));
    il_rows found = {0};
    /* IF NOT EXISTS would ask for the right to create one all the same. */
    IL_TRY(il_fetch_plainf(
        connection, arena, &found, err,
        "SELECT schema_name FROM %I.information_schema.schemata WHERE schema_name = %L", database,
        schema));
    if (!found.count)
        IL_TRY(il_executef(connection, err, "CREATE SCHEMA IF NOT EXISTS %I.%I", database, schema));
    if (connection->has_meta_schema || (il_equal(schema, meta) && il_equal(database, home)))
        return il_executef(connection, err, "USE SCHEMA %I.%I", home, meta);
    return found.count ? IL_OK : il_executef(connection, err, "USE DATABASE %I", home);
}

static il_status schema_ensure(il_connection *connection, const il_table *table, il_error *err) {
    il_arena *arena = il_arena_new();
    const il_status status = ensure_and_leave(connection, arena, table, err);
    il_arena_free(arena);
    return status;
}

/* Stages hold files; system functions, and those with a schema, can do more than read. */
static il_status confine(il_connection *connection, il_arena *arena, const il_sql *query,
                         il_error *err) {
    static const char *const reaching[] = {"table",
                                           "identifier",
                                           "get_ddl",
                                           "directory",
                                           "get_presigned_url",
                                           "build_scoped_file_url",
                                           "build_stage_file_url",
                                           "get_stage_location",
                                           "to_file",
                                           "to_query",
                                           "result_scan",
                                           "infer_schema",
                                           "getnextval",
                                           NULL};
    il_query *parsed = NULL;
    IL_TRY(il_require_one_query(arena, query, &parsed, err));
    if (parsed->reads_stage) return il_refuse_reach(err, "a stage, such as", "@files");
    for (il_token before = {0}, token = il_token_next(query, 0); token.kind != IL_TOKEN_END;) {
        const il_token following = il_token_next(query, token.end);
        const char *text = il_lower(
            arena, il_strndup(arena, query->buf.text + token.start, token.end - token.start));
        const bool is_called = il_token_is(query, following, "(");
        if (il_equal(text, "@") || il_equal(text, "->>"))
            return il_refuse_reach(err, "what follows", text);
        if (before.kind == IL_TOKEN_DOT &&
            (il_equal(text, "nextval") || il_equal(text, "\"nextval\"")))
            return il_refuse_reach(err, "a sequence's", text);
        if (is_called && (before.kind == IL_TOKEN_DOT || strstr(text, "system$")))
            return il_refuse_reach(err, "the function", text);
        if (token.kind == IL_TOKEN_DOT && following.kind == IL_TOKEN_DOT)
            return il_refuse_reach(err, "a table named with", "..");
        before = token;
        token = following;
    }
    return il_confine_by_names(connection, arena, query, reaching, err);
}

static il_status define_view(il_connection *connection, il_arena *arena,
                             const il_view_change *change, const il_sql *query, il_columns columns,
                             il_error *err) {
    const il_map texts = il_view_comments(arena, change);
    il_sql *statement = il_sql_format(arena, &il_snowflake, "CREATE %sVIEW %T",
                                      change->exists ? "OR REPLACE " : "", &change->view);
    for (size_t i = 0; i < columns.count; i++) {
        const char *text = il_map_get(&texts, columns.items[i].name);
        il_sql_append(statement, "%s%I", i ? ", " : " (", columns.items[i].name);
        if (text && *text) il_sql_append(statement, " COMMENT %L", text);
    }
    il_sql_append(statement, "%s%s", columns.count ? ")" : "",
                  change->exists ? " COPY GRANTS" : "");
    if (change->description && *change->description)
        il_sql_append(statement, " COMMENT = %L", change->description);
    return il_executef(connection, err, "%Q AS %Q", statement, query);
}

static il_status read_comments(il_connection *connection, il_arena *arena, const il_table *view,
                               il_rows *rows, il_error *err) {
    const il_sql *named =
        il_sql_format(arena, &il_snowflake, "table_schema = %L AND table_name = %L",
                      stored(arena, view->schema), stored(arena, view->name));
    const char *database = database_of(connection, arena, view);
    return il_fetch_plainf(
        connection, arena, rows, err,
        "SELECT column_name, comment FROM %I.information_schema.columns WHERE %Q"
        " UNION ALL SELECT '', comment FROM %I.information_schema.views WHERE %Q",
        database, named, database, named);
}

static il_status change_readers(il_connection *connection, il_arena *arena,
                                const il_view_change *change, il_error *err) {
    for (size_t i = 0; change->exists && i < change->former_readers.count; i++) {
        const char *role = change->former_readers.items[i];
        if (il_strings_have(change->readers, role)) continue;
        if (il_executef(connection, err, "REVOKE SELECT ON VIEW %T FROM ROLE %I", &change->view,
                        stored(arena, role)) == IL_OK)
            continue;
        if (!strstr(err->message, "does not exist")) return err->status;
        il_error_clear(err); /* a role that has been dropped reads nothing */
    }
    for (size_t i = 0; i < change->readers.count; i++) {
        const char *role = stored(arena, change->readers.items[i]);
        IL_TRY(il_executef(connection, err, "GRANT USAGE ON SCHEMA %I TO ROLE %I",
                           stored(arena, change->view.schema), role));
        IL_TRY(il_executef(connection, err, "GRANT SELECT ON VIEW %T TO ROLE %I", &change->view,
                           role));
    }
    return IL_OK;
}

/* A new type must repeat the column's collation, which DESCRIBE gives after the old one. */
static il_status widen(il_connection *connection, il_arena *arena, const il_table *table,
                       const il_column *column, size_t position, il_error *err) {
    il_rows rows = {0};
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "DESCRIBE TABLE %T", table));
    const char *collation =
        position < rows.count ? strstr(il_cell(&rows, position, 1), " COLLATE ") : NULL;
    return il_alter_under_views(
        connection, table,
        il_sql_format(arena, &il_snowflake, "ALTER TABLE %T ALTER COLUMN %I SET DATA TYPE %s%s",
                      table, column->name, column->type, collation ? collation : ""),
        err);
}

/* In place where only a length or a precision grows, which keeps the table's past. */
static il_status column_retype(il_connection *connection, il_arena *arena, const il_table *table,
                               const il_column *column, il_error *err) {
    il_columns columns = {0};
    IL_TRY(il_describe_table(connection, arena, table, &columns, err));
    const il_type wanted = il_type_parse(&il_snowflake, column->type);
    for (size_t i = 0; i < columns.count; i++) {
        const il_type kept = il_type_parse(&il_snowflake, columns.items[i].type);
        const bool has_length = kept.family == IL_TYPE_TEXT || kept.family == IL_TYPE_INTEGER ||
                                kept.family == IL_TYPE_DECIMAL;
        if (il_equal(columns.items[i].name, column->name) && has_length &&
            kept.family == wanted.family && kept.scale == wanted.scale &&
            kept.length <= wanted.length)
            return widen(connection, arena, table, column, i, err);
    }
    return il_retype_by_rewriting(connection, arena, table, column, err);
}

const il_backend il_snowflake_backend = {
    .driver = &il_snowflake_driver,
    .fixed_views = &(const il_fixed_views){define_view, read_comments},
    .witnesses = &il_snowflake_witnesses,
    .drops_cascade = true,
    .scratch_lasts = true,
    .scratch_kind = "TRANSIENT ", /* no fail-safe storage is paid for */
    .home_schema = "public",
    .text_type = "VARCHAR",
    .version_query = "SELECT 'Snowflake ' || current_version()",
    .clone = "CREATE TRANSIENT TABLE %T CLONE %T",
    .lasting_clone = "CREATE TABLE %T CLONE %T",
    .replace_options = "COPY GRANTS ",
    .view_options = "",
    .open = il_snowflake_open,
    .connect = il_adbc_connect,
    .describe = il_snowflake_describe,
    .describe_table = il_snowflake_describe_table,
    .as_text = as_text,
    .list = list,
    .confine = confine,
    .plan_exports = il_snowflake_plan_exports,
    .plan_import = il_snowflake_plan_import,
    .append_find = il_snowflake_append_find,
    .schema_ensure = schema_ensure,
    .change_readers = change_readers,
    .column_retype = column_retype,
};
