#include "engine/adbc.h"

#include <dlfcn.h>
#include <stdlib.h>

typedef struct adbc_database {
    const il_adbc_library *library;
    const void *direct; /* from the library's `direct_find` */
    struct AdbcDriver driver;
    struct AdbcDatabase database;
} adbc_database;

typedef struct adbc_connection {
    adbc_database *owner;
    struct AdbcDriver *driver;
    struct AdbcConnection connection;
    struct AdbcStatement statement;
    struct ArrowArrayStream stream;
    struct AdbcError error;
} adbc_connection;

static void clear_error(struct AdbcError *error) {
    if (error->release) error->release(error);
    *error = (struct AdbcError){.vendor_code = ADBC_ERROR_VENDOR_CODE_PRIVATE_DATA};
}

static il_status explain(const adbc_database *owner, const char *message,
                         const struct AdbcError *error, const il_sql *sql, il_error *err) {
    il_arena *arena = il_arena_new();
    il_value *report = il_object(arena);
    il_put_string(report, "message", message && *message ? message : "the driver gave no reason");
    if (error && error->sqlstate[0])
        il_put_string(report, "sqlstate",
                      il_strndup(arena, error->sqlstate, sizeof error->sqlstate));
    const struct AdbcDriver *driver = &owner->driver;
    int details = error && error->private_data && driver->ErrorGetDetailCount
                      ? driver->ErrorGetDetailCount(error)
                      : 0;
    for (int i = 0; i < details; i++) {
        struct AdbcErrorDetail detail = driver->ErrorGetDetail(error, i);
        il_put_string(report, detail.key,
                      il_strndup(arena, (const char *)detail.value, detail.value_length));
    }
    il_status status = owner->library->explain(arena, report, sql, err);
    il_arena_free(arena);
    return status;
}

static il_status check(adbc_connection *self, AdbcStatusCode code, const il_sql *sql,
                       il_error *err) {
    il_status status = code == ADBC_STATUS_OK
                           ? IL_OK
                           : explain(self->owner, self->error.message, &self->error, sql, err);
    clear_error(&self->error);
    return status;
}

static il_status check_stream(adbc_connection *self, int code, const il_sql *sql, il_error *err) {
    if (!code) return IL_OK;
    const struct AdbcDriver *driver = self->driver;
    const bool is_drivers = self->statement.private_data && driver->ErrorFromArrayStream;
    const struct AdbcError *error =
        is_drivers ? driver->ErrorFromArrayStream(&self->stream, NULL) : NULL;
    return explain(self->owner, self->stream.get_last_error(&self->stream), error, sql, err);
}

static il_status find_library(const il_host *host, il_arena *arena, const il_adbc_library *library,
                              const char **path, il_error *err) {
    if (!il_host_has_python(host)) {
        const char *chosen = getenv(library->variable);
        *path = chosen && *chosen ? chosen : library->file;
        return IL_OK;
    }
    il_value *request = il_object(arena), *reply = NULL;
    il_put_string(request, "name", library->name);
    IL_TRY(il_host_call(host, arena, "driver", request, NULL, &reply, err));
    *path = il_get_string(reply, "path");
    return IL_OK;
}

/* The library stays loaded: Arrow batches that it made may outlive every connection. */
static il_status load_driver(const il_database *database, adbc_connection *self, il_error *err) {
    const il_adbc_library *library = self->owner->library;
    const il_host *host = database->engines->host;
    const char *path = NULL;
    IL_TRY(find_library(host, database->arena, library, &path, err));
    /* NOLINTNEXTLINE(clang-analyzer-optin.taint.GenericTaint): the user chooses the library */
    void *loaded = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    AdbcDriverInitFunc init =
        loaded ? (AdbcDriverInitFunc)dlsym(loaded, library->entry_point) : NULL;
    if (init && library->direct_find)
        self->owner->direct = library->direct_find(database->arena, loaded);
    if (init) return check(self, init(ADBC_VERSION_1_1_0, self->driver, &self->error), NULL, err);
    il_error_set(err, IL_EENGINE, (il_location){0}, "cannot load the %s driver: %s", library->name,
                 dlerror());
    if (!il_host_has_python(host))
        il_hint(err, "set %s to the path of %s", library->variable, library->file);
    return IL_EENGINE;
}

static adbc_connection *new_connection(il_arena *arena, adbc_database *owner) {
    adbc_connection *self = IL_NEW(arena, adbc_connection);
    *self = (adbc_connection){.owner = owner, .driver = &owner->driver};
    clear_error(&self->error);
    return self;
}

il_status il_adbc_open(il_connection *connection, const il_adbc_library *library,
                       il_strings options, il_error *err) {
    il_database *database = connection->database;
    adbc_database *owner = IL_NEW(database->arena, adbc_database);
    owner->library = library;
    adbc_connection *self = new_connection(connection->arena, owner);
    const struct AdbcDriver *driver = self->driver;
    IL_TRY(load_driver(database, self, err));
    AdbcStatusCode code = driver->DatabaseNew(&owner->database, &self->error);
    if (code == ADBC_STATUS_OK) database->handle = owner;
    for (size_t i = 0; i < options.count && code == ADBC_STATUS_OK; i += 2)
        code = driver->DatabaseSetOption(&owner->database, options.items[i], options.items[i + 1],
                                         &self->error);
    if (code == ADBC_STATUS_OK) code = driver->DatabaseInit(&owner->database, &self->error);
    IL_TRY(check(self, code, NULL, err));
    return il_adbc_connect(connection, err);
}

il_status il_adbc_connect(il_connection *connection, il_error *err) {
    adbc_connection *self = new_connection(connection->arena, connection->database->handle);
    IL_TRY(check(self, self->driver->ConnectionNew(&self->connection, &self->error), NULL, err));
    connection->handle = self;
    AdbcStatusCode code =
        self->driver->ConnectionInit(&self->connection, &self->owner->database, &self->error);
    return check(self, code, NULL, err);
}

void il_adbc_finish(il_connection *connection) {
    adbc_connection *self = connection->handle;
    if (self->stream.release) self->stream.release(&self->stream);
    pthread_mutex_lock(&connection->lock); /* the watcher may be cancelling it */
    if (self->statement.private_data)
        self->driver->StatementRelease(&self->statement, &self->error);
    self->statement = (struct AdbcStatement){0};
    pthread_mutex_unlock(&connection->lock);
    self->stream = (struct ArrowArrayStream){0};
    clear_error(&self->error);
}

static il_status prepare(il_connection *connection, const il_sql *sql, il_error *err) {
    adbc_connection *self = connection->handle;
    const il_adbc_library *library = self->owner->library;
    if (sql && library->vet) IL_TRY(library->vet(connection->database, sql, err));
    pthread_mutex_lock(&connection->lock);
    AdbcStatusCode code =
        self->driver->StatementNew(&self->connection, &self->statement, &self->error);
    pthread_mutex_unlock(&connection->lock);
    if (code == ADBC_STATUS_OK && sql)
        code = self->driver->StatementSetSqlQuery(&self->statement, sql->buf.text, &self->error);
    return check(self, code, sql, err);
}

static il_status run(adbc_connection *self, const il_sql *sql, struct ArrowArrayStream *stream,
                     int64_t *rows, il_error *err) {
    return check(self,
                 self->driver->StatementExecuteQuery(&self->statement, stream, rows, &self->error),
                 sql, err);
}

il_status il_adbc_query(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                        il_error *err) {
    adbc_connection *self = connection->handle;
    int64_t rows = 0;
    IL_TRY(prepare(connection, sql, err));
    IL_TRY(run(self, sql, &self->stream, &rows, err));
    return check_stream(self, self->stream.get_schema(&self->stream, schema), sql, err);
}

static il_status query_whole(il_connection *connection, const il_sql *sql,
                             struct ArrowSchema *schema, il_error *err) {
    adbc_connection *self = connection->handle;
    const il_adbc_library *library = self->owner->library;
    if (!self->owner->direct) return il_adbc_query(connection, sql, schema, err);
    if (library->vet) IL_TRY(library->vet(connection->database, sql, err));
    library->direct_run(self->owner->direct, &self->connection, sql->buf.text, &self->stream);
    return check_stream(self, self->stream.get_schema(&self->stream, schema), sql, err);
}

il_status il_adbc_next(il_connection *connection, const il_sql *sql, struct ArrowArray *batch,
                       il_error *err) {
    adbc_connection *self = connection->handle;
    return check_stream(self, self->stream.get_next(&self->stream, batch), sql, err);
}

/* DuckDB runs a query only as far as its result is read, and 1.5 counts the rows of CREATE TABLE AS
 * only there. */
static il_status drain(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                       il_error *err) {
    struct ArrowSchema schema = {0};
    IL_TRY(query_whole(connection, sql, &schema, err));
    bool is_count = schema.n_children == 1 && il_equal(schema.children[0]->name, "Count") &&
                    il_equal(schema.children[0]->format, "l");
    schema.release(&schema);
    for (;;) {
        struct ArrowArray batch = {0};
        IL_TRY(il_adbc_next(connection, sql, &batch, err));
        if (!batch.release) return IL_OK;
        if (is_count && batch.length)
            *changed_rows = *(const int64_t *)batch.children[0]->buffers[1];
        batch.release(&batch);
    }
}

il_status il_adbc_execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                          il_error *err) {
    adbc_connection *self = connection->handle;
    il_status status = IL_OK;
    if (self->owner->library->counts_in_results) {
        status = drain(connection, sql, changed_rows, err);
    } else {
        status = prepare(connection, sql, err);
        if (status == IL_OK) status = run(self, sql, NULL, changed_rows, err);
    }
    il_adbc_finish(connection);
    return status;
}

il_status il_adbc_bind(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                       il_error *err) {
    adbc_connection *self = connection->handle;
    IL_TRY(il_statement_enter(connection, err));
    const char *option = self->owner->library->bind_option;
    il_status status = prepare(connection, sql, err);
    if (status == IL_OK && option)
        status = check(self,
                       self->driver->StatementSetOption(&self->statement, option,
                                                        ADBC_OPTION_VALUE_ENABLED, &self->error),
                       sql, err);
    if (status == IL_OK)
        status = check(self,
                       self->driver->StatementExecuteSchema(&self->statement, schema, &self->error),
                       sql, err);
    il_adbc_finish(connection);
    return il_statement_leave(connection, status, err);
}

static il_status aim_at(il_connection *connection, const il_table *table, bool append,
                        il_error *err) {
    adbc_connection *self = connection->handle;
    bool scratch = il_is_scratch(connection, table);
    const char *const options[][2] = {
        {ADBC_INGEST_OPTION_TARGET_TABLE, table->name},
        {ADBC_INGEST_OPTION_TEMPORARY, scratch ? ADBC_OPTION_VALUE_ENABLED : NULL},
        {ADBC_INGEST_OPTION_TARGET_CATALOG, scratch ? NULL : table->catalog},
        {ADBC_INGEST_OPTION_TARGET_DB_SCHEMA, scratch ? NULL : table->schema},
        {ADBC_INGEST_OPTION_MODE, append ? ADBC_INGEST_OPTION_MODE_APPEND : NULL},
    };
    AdbcStatusCode code = ADBC_STATUS_OK;
    for (size_t i = 0; i < IL_COUNT(options) && code == ADBC_STATUS_OK; i++)
        if (options[i][1])
            code = self->driver->StatementSetOption(&self->statement, options[i][0], options[i][1],
                                                    &self->error);
    return check(self, code, NULL, err);
}

static il_status ingest(il_connection *connection, const il_table *table, bool append,
                        struct ArrowArrayStream *stream, il_error *err) {
    adbc_connection *self = connection->handle;
    int64_t rows = 0;
    il_status status = prepare(connection, NULL, err);
    if (status == IL_OK) status = aim_at(connection, table, append, err);
    if (status == IL_OK)
        status =
            check(self, self->driver->StatementBindStream(&self->statement, stream, &self->error),
                  NULL, err);
    if (status == IL_OK) status = run(self, NULL, NULL, &rows, err);
    il_adbc_finish(connection);
    if (stream->release) stream->release(stream);
    return status;
}

void il_adbc_cancel(il_connection *connection) {
    adbc_connection *self = connection->handle;
    struct AdbcError error = {0};
    if (!self->owner->library->cancels_statements)
        self->driver->ConnectionCancel(&self->connection, &error);
    else if (self->statement.private_data)
        self->driver->StatementCancel(&self->statement, &error);
    clear_error(&error);
}

void il_adbc_disconnect(il_connection *connection) {
    adbc_connection *self = connection->handle;
    il_adbc_finish(connection);
    self->driver->ConnectionRelease(&self->connection, &self->error);
    clear_error(&self->error);
}

void il_adbc_close(void *handle) {
    adbc_database *owner = handle;
    struct AdbcError error = {0};
    owner->driver.DatabaseRelease(&owner->database, &error);
    clear_error(&error);
    if (owner->driver.release) owner->driver.release(&owner->driver, &error);
    clear_error(&error);
}

const il_driver il_adbc_driver = {il_adbc_execute,    il_adbc_query, il_adbc_next,
                                  il_adbc_finish,     ingest,        il_adbc_cancel,
                                  il_adbc_disconnect, il_adbc_close, query_whole};
