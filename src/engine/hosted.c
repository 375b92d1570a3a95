#include "engine/hosted.h"

#include "base/hash.h"

typedef struct hosted_session {
    const il_host *host;
    const char *type, *id;
} hosted_session;

static il_status explain(const il_hosted *hosted, il_arena *arena, const il_value *failure,
                         const il_sql *sql, il_error *err) {
    il_fail_with_lines(arena, il_get_string(failure, "message"), err);
    int64_t offset = il_get_int(failure, "offset", -1);
    if (sql && offset >= 0) il_blame_character(sql, (size_t)offset, err);
    const char *condition = il_get_string(failure, "condition");
    return il_apply_remedy(hosted->remedies, hosted->remedy_count, condition ? condition : "", err);
}

/* `reply` may be NULL. It lives in the request's arena. */
static il_status ask(const il_connection *connection, const char *operation, il_value *request,
                     const il_sql *sql, il_host_data data, il_value **reply, il_error *err) {
    il_put_string(request, "connection", connection->handle);
    if (sql) il_put_string(request, "sql", sql->buf.text);
    data.cancel = il_connection_cancel(connection);
    il_value *answer = NULL;
    IL_TRY(il_host_call(
        connection->database->engines->host, request->arena,
        il_format(request->arena, "%s.%s", il_connection_engine(connection)->type->name, operation),
        request, &data, &answer, err));
    if (reply) *reply = answer;
    const il_value *failure = il_get(answer, "failure");
    return failure ? explain(connection->backend->hosted, request->arena, failure, sql, err)
                   : IL_OK;
}

/* For what cleans up, where a failure changes nothing. */
static void tell(const hosted_session *session, const char *operation, const char *key,
                 const char *id) {
    il_arena *arena = il_arena_new();
    il_value *request = il_object(arena);
    il_put_string(request, key, id);
    il_error ignored = {0};
    il_host_call(session->host, arena, il_format(arena, "%s.%s", session->type, operation), request,
                 NULL, NULL, &ignored);
    il_error_clear(&ignored);
    il_arena_free(arena);
}

il_status il_hosted_open(il_connection *connection, il_error *err) {
    il_database *database = connection->database;
    il_value *request = il_object(database->arena), *reply = NULL;
    il_put_string(request, "uri", database->config->database);
    if (database->engines->access == IL_READ_WRITE)
        il_put_string(request, "notes",
                      il_format(database->arena, "%s.%s/%s", database->engines->config->state_path,
                                database->config->type->name,
                                il_digest(database->arena, database->config->name)));
    il_put_string(request, "root", il_host_root(database->engines->host));
    il_value *settings = il_put_object(request, "settings");
    for (const char *const *pair = database->backend->hosted->settings; *pair; pair += 2)
        il_put_string(settings, pair[0], pair[1]);
    const il_value *given = database->config->settings;
    for (size_t i = 0; i < il_size(given); i++)
        il_replace(settings, given->members.items[i].key,
                   il_string(database->arena, il_text(il_at(given, i))));
    IL_TRY(ask(connection, "open", request, NULL, (il_host_data){0}, &reply, err));
    hosted_session *session = IL_NEW(database->arena, hosted_session);
    *session = (hosted_session){database->engines->host, database->config->type->name,
                                il_get_string(reply, "session")};
    database->handle = session;
    return IL_OK;
}

il_status il_hosted_connect(il_connection *connection, il_error *err) {
    const hosted_session *session = connection->database->handle;
    il_value *request = il_object(connection->arena), *reply = NULL;
    il_put_string(request, "session", session->id);
    IL_TRY(ask(connection, "connect", request, NULL, (il_host_data){0}, &reply, err));
    connection->handle = il_strdup(connection->arena, il_get_string(reply, "connection"));
    return IL_OK;
}

static il_status execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                         il_error *err) {
    il_arena *arena = il_arena_new();
    il_value *reply = NULL;
    il_status status =
        ask(connection, "execute", il_object(arena), sql, (il_host_data){0}, &reply, err);
    *changed_rows = il_get_int(reply, "rows", -1);
    il_arena_free(arena);
    return status;
}

il_status il_hosted_ask(il_connection *connection, const char *operation, il_value *request,
                        const il_sql *sql, il_value **reply, il_error *err) {
    IL_TRY(il_statement_enter(connection, err));
    const il_status status =
        ask(connection, operation, request, sql, (il_host_data){0}, reply, err);
    return il_statement_leave(connection, status, err);
}

il_status il_hosted_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                             il_columns *columns, il_error *err) {
    il_value *reply = NULL;
    /* In brackets, because a statement that is no query would run at once. */
    IL_TRY(il_hosted_ask(connection, "describe", il_object(arena),
                         il_sql_format(arena, query->dialect, "SELECT * FROM (%Q\n)", query),
                         &reply, err));
    const il_value *found = il_get(reply, "columns");
    for (size_t i = 0; i < il_size(found); i++)
        IL_PUSH(arena, *columns,
                {il_get_string(il_at(found, i), "name"), il_get_string(il_at(found, i), "type")});
    return IL_OK;
}

/* Takes the schema or the batch from the stream that the operation gives, if it gives one. */
static il_status receive(il_connection *connection, const char *operation, const il_sql *sql,
                         struct ArrowSchema *schema, struct ArrowArray *batch, il_error *err) {
    il_arena *arena = il_arena_new();
    struct ArrowArrayStream stream = {0};
    il_value *request = il_object(arena);
    il_put_bool(request, "as_text", connection->wants_text);
    il_status status =
        ask(connection, operation, request, sql, (il_host_data){.output = &stream}, NULL, err);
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
    return receive(connection, "query", sql, schema, NULL, err);
}

static il_status next(il_connection *connection, const il_sql *sql, struct ArrowArray *batch,
                      il_error *err) {
    return receive(connection, "next", sql, NULL, batch, err);
}

static void finish(il_connection *connection) {
    tell(connection->database->handle, "finish", "connection", connection->handle);
}

static il_status ingest(il_connection *connection, const il_table *table, bool append,
                        struct ArrowArrayStream *stream, il_error *err) {
    (void)append; /* no column has a wire_type */
    il_arena *arena = il_arena_new();
    il_value *request = il_object(arena);
    il_put_string(request, "table",
                  il_sql_format(arena, il_connection_dialect(connection), "%T", table)->buf.text);
    il_put_string(request, "format", il_table_format(connection, table));
    il_status status = ask(connection, "ingest", request, NULL,
                           (il_host_data){.inputs = stream, .input_count = 1}, NULL, err);
    il_arena_free(arena);
    return status;
}

static void disconnect(il_connection *connection) {
    tell(connection->database->handle, "disconnect", "connection", connection->handle);
}

static void close_session(void *handle) {
    const hosted_session *session = handle;
    tell(session, "close", "session", session->id);
}

const il_driver il_hosted_driver = {execute, query, next,       finish,
                                    ingest,  NULL,  disconnect, close_session};
