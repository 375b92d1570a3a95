#include "base/hash.h"
#include "engine/spark/spark.h"
#include "engine/wording.h"

typedef struct spark_session {
    const il_host *host;
    const char *id;
} spark_session;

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
static const char *const session_settings[][2] = {
    {"spark.sql.session.timeZone", "UTC"},
    {"spark.sql.variable.substitute", "false"},
    {"spark.sql.sources.default", "delta"},
    {"spark.databricks.delta.properties.defaults.columnMapping.mode", "name"},
};

static il_status explain(il_arena *arena, const il_value *failure, const il_sql *sql,
                         il_error *err) {
    il_fail_with_lines(arena, il_get_string(failure, "message"), err);
    int64_t offset = il_get_int(failure, "offset", -1);
    if (sql && offset >= 0) il_blame_character(sql, (size_t)offset, err);
    const char *condition = il_get_string(failure, "condition");
    return il_apply_remedy(remedies, IL_COUNT(remedies), condition ? condition : "", err);
}

/* `reply` may be NULL. It lives in the request's arena. */
static il_status ask(const il_connection *connection, const char *operation, il_value *request,
                     const il_sql *sql, il_host_data data, il_value **reply, il_error *err) {
    il_put_string(request, "connection", connection->handle);
    if (sql) il_put_string(request, "sql", sql->buf.text);
    data.cancel = il_connection_cancel(connection);
    il_value *answer = NULL;
    IL_TRY(il_host_call(connection->database->engines->host, request->arena, operation, request,
                        &data, &answer, err));
    if (reply) *reply = answer;
    const il_value *failure = il_get(answer, "failure");
    return failure ? explain(request->arena, failure, sql, err) : IL_OK;
}

/* For what cleans up, where a failure changes nothing. */
static void tell(const il_host *host, const char *operation, const char *key, const char *id) {
    il_arena *arena = il_arena_new();
    il_value *request = il_object(arena);
    il_put_string(request, key, id);
    il_error ignored = {0};
    il_host_call(host, arena, operation, request, NULL, NULL, &ignored);
    il_error_clear(&ignored);
    il_arena_free(arena);
}

il_status il_spark_open(il_connection *connection, il_error *err) {
    il_database *database = connection->database;
    il_value *request = il_object(database->arena), *reply = NULL;
    il_put_string(request, "uri", database->config->database);
    if (database->engines->access == IL_READ_WRITE)
        il_put_string(request, "notes",
                      il_format(database->arena, "%s.spark/%s",
                                database->engines->config->state_path,
                                il_digest(database->arena, database->config->name)));
    il_value *settings = il_put_object(request, "settings");
    for (size_t i = 0; i < IL_COUNT(session_settings); i++)
        il_put_string(settings, session_settings[i][0], session_settings[i][1]);
    const il_value *given = database->config->settings;
    for (size_t i = 0; i < il_size(given); i++)
        il_replace(settings, given->members.items[i].key,
                   il_string(database->arena, il_text(il_at(given, i))));
    IL_TRY(ask(connection, "spark.open", request, NULL, (il_host_data){0}, &reply, err));
    spark_session *session = IL_NEW(database->arena, spark_session);
    *session = (spark_session){database->engines->host, il_get_string(reply, "session")};
    database->handle = session;
    return IL_OK;
}

il_status il_spark_connect(il_connection *connection, il_error *err) {
    const spark_session *session = connection->database->handle;
    il_value *request = il_object(connection->arena), *reply = NULL;
    il_put_string(request, "session", session->id);
    IL_TRY(ask(connection, "spark.connect", request, NULL, (il_host_data){0}, &reply, err));
    connection->handle = il_strdup(connection->arena, il_get_string(reply, "connection"));
    return IL_OK;
}

static il_status execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                         il_error *err) {
    il_arena *arena = il_arena_new();
    il_value *reply = NULL;
    il_status status =
        ask(connection, "spark.execute", il_object(arena), sql, (il_host_data){0}, &reply, err);
    *changed_rows = il_get_int(reply, "rows", -1);
    il_arena_free(arena);
    return status;
}

il_status il_spark_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                            il_columns *columns, il_error *err) {
    il_value *reply = NULL;
    IL_TRY(il_statement_enter(connection, err));
    /* In brackets, because Spark would run at once a statement that is no query. */
    il_status status = ask(connection, "spark.describe", il_object(arena),
                           il_sql_format(arena, &il_spark, "SELECT * FROM (%Q\n)", query),
                           (il_host_data){0}, &reply, err);
    const il_value *found = il_get(reply, "columns");
    for (size_t i = 0; i < il_size(found); i++)
        IL_PUSH(arena, *columns,
                {il_get_string(il_at(found, i), "name"), il_get_string(il_at(found, i), "type")});
    return il_statement_leave(connection, status, err);
}

il_status il_spark_append_find(il_connection *connection, il_arena *arena, const il_table *table,
                               const char *token, bool *found, il_error *err) {
    il_value *request = il_object(arena), *reply = NULL;
    il_put_string(request, "table", il_sql_format(arena, &il_spark, "%T", table)->buf.text);
    il_put_string(request, "token", token);
    IL_TRY(il_statement_enter(connection, err));
    il_status status =
        ask(connection, "spark.find_append", request, NULL, (il_host_data){0}, &reply, err);
    *found = il_get_bool(reply, "found");
    return il_statement_leave(connection, status, err);
}

/* Takes the schema or the batch from the stream that the operation gives, if it gives one. */
static il_status receive(il_connection *connection, const char *operation, const il_sql *sql,
                         struct ArrowSchema *schema, struct ArrowArray *batch, il_error *err) {
    il_arena *arena = il_arena_new();
    struct ArrowArrayStream stream = {0};
    il_status status = ask(connection, operation, il_object(arena), sql,
                           (il_host_data){.output = &stream}, NULL, err);
    if (stream.release) {
        int code = schema ? stream.get_schema(&stream, schema) : stream.get_next(&stream, batch);
        if (code) status = il_stream_failure(&stream, code, err);
        stream.release(&stream);
    }
    il_arena_free(arena);
    return status;
}

static il_status query(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                       il_error *err) {
    return receive(connection, "spark.query", sql, schema, NULL, err);
}

static il_status next(il_connection *connection, const il_sql *sql, struct ArrowArray *batch,
                      il_error *err) {
    return receive(connection, "spark.next", sql, NULL, batch, err);
}

static void finish(il_connection *connection) {
    tell(connection->database->engines->host, "spark.finish", "connection", connection->handle);
}

static il_status ingest(il_connection *connection, const il_table *table, bool append,
                        struct ArrowArrayStream *stream, il_error *err) {
    (void)append; /* no column has a wire_type */
    il_arena *arena = il_arena_new();
    il_value *request = il_object(arena);
    il_put_string(request, "table", il_sql_format(arena, &il_spark, "%T", table)->buf.text);
    il_put_string(request, "format", il_table_format(connection, table));
    il_status status = ask(connection, "spark.ingest", request, NULL,
                           (il_host_data){.inputs = stream, .input_count = 1}, NULL, err);
    il_arena_free(arena);
    return status;
}

static void disconnect(il_connection *connection) {
    tell(connection->database->engines->host, "spark.disconnect", "connection", connection->handle);
}

static void close_session(void *handle) {
    const spark_session *session = handle;
    tell(session->host, "spark.close", "session", session->id);
}

const il_driver il_spark_driver = {execute, query, next,       finish,
                                   ingest,  NULL,  disconnect, close_session};
