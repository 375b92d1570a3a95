#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/thread.h"
#include "engine/backend.h"

static const il_backend *backend_of(const il_engine_config *engine) {
#define ROW(name) &il_##name##_backend,
    static const il_backend *const backends[] = {IL_ENGINE_TYPES(ROW)};
#undef ROW
    size_t index = 0;
    while (index < IL_ENGINE_TYPE_COUNT && il_engine_types[index] != engine->type) index++;
    assert(index < IL_ENGINE_TYPE_COUNT);
    return backends[index];
}

bool il_scratch_lasts(const il_engine_config *engine) { return backend_of(engine)->scratch_lasts; }

il_engines *il_engines_open(const il_config *config, const il_host *host, il_access access) {
    il_arena *arena = il_arena_new();
    il_engines *engines = IL_NEW(arena, il_engines);
    *engines = (il_engines){.config = config, .host = host, .access = access, .arena = arena};
    atomic_init(&engines->users, 1);
    pthread_mutex_init(&engines->lock, NULL);
    pthread_mutex_init(&engines->flush_turn, NULL);
    pthread_cond_init(&engines->wake, NULL);
    return engines;
}

void il_engines_retain(il_engines *engines) { atomic_fetch_add(&engines->users, 1); }

pthread_mutex_t *il_engines_flush_turn(il_engines *engines) { return &engines->flush_turn; }

static void close_database(il_database *database) {
    if (database->handle) database->backend->driver->close(database->handle);
    for (size_t i = 0; i < database->file_locks.count; i++)
        il_file_lock_close(database->file_locks.items[i]);
    memset(&database->file_locks, 0, sizeof database->file_locks);
    il_arena_free(database->arena);
    database->handle = NULL;
    database->arena = NULL;
    database->catalog = NULL;
    database->session = (il_strings){0};
}

void il_engines_close(il_engines *engines) {
    if (!engines || atomic_fetch_sub(&engines->users, 1) > 1) return;
    il_watcher_stop(engines);
    for (size_t i = 0; i < engines->databases.count; i++) {
        close_database(engines->databases.items[i]);
        pthread_mutex_destroy(&engines->databases.items[i]->lock);
        pthread_mutex_destroy(&engines->databases.items[i]->views_turn);
    }
    pthread_mutex_destroy(&engines->flush_turn);
    pthread_cond_destroy(&engines->wake);
    pthread_mutex_destroy(&engines->lock);
    il_arena_free(engines->arena);
}

/* By name, so that a copy of an engine's configuration does not open its file twice. */
static il_database *database_of(il_engines *engines, const il_engine_config *config) {
    pthread_mutex_lock(&engines->lock);
    il_database *database = NULL;
    for (size_t i = 0; i < engines->databases.count && !database; i++)
        if (il_equal(engines->databases.items[i]->config->name, config->name))
            database = engines->databases.items[i];
    if (!database) {
        /* A daemon's caller has read the files afresh, and its copy goes before the database. */
        const il_engine_config *lasting =
            engines->config ? il_config_engine(engines->config, config->name) : NULL;
        if (lasting) config = lasting;
        database = IL_NEW(engines->arena, il_database);
        *database =
            (il_database){.config = config, .backend = backend_of(config), .engines = engines};
        pthread_mutex_init(&database->lock, NULL);
        pthread_mutex_init(&database->views_turn, NULL);
        IL_PUSH(engines->arena, engines->databases, database);
    }
    pthread_mutex_unlock(&engines->lock);
    return database;
}

static void hang_up(il_connection *connection) {
    if (connection->handle) connection->backend->driver->disconnect(connection);
    connection->handle = NULL;
}

/* With the database's lock. It can be closed only once its last connection has gone. */
static il_status close_if_spoiled(il_database *database, il_error *err) {
    if (!database->is_spoiled) return IL_OK;
    for (int waits = 0; database->connections && waits < 100; waits++) il_sleep(IL_SECOND / 50);
    if (database->connections)
        return il_fail(err, IL_EENGINE,
                       "the engine has had a fatal error, and is about to be opened again");
    close_database(database);
    database->is_spoiled = false;
    return IL_OK;
}

/* An engine that fails to open stays closed, and the next connection tries again. */
static il_status establish(il_connection *connection, il_error *err) {
    il_database *database = connection->database;
    pthread_mutex_lock(&database->lock);
    il_status status = close_if_spoiled(database, err);
    database->connections++;
    if (status == IL_OK && !database->handle) {
        database->arena = il_arena_new();
        status = database->backend->open(connection, err);
        if (status != IL_OK) {
            hang_up(connection);
            close_database(database);
        }
    }
    pthread_mutex_unlock(&database->lock);
    IL_TRY(status);
    if (!connection->handle) IL_TRY(database->backend->connect(connection, err));
    for (size_t i = 0; i < database->session.count; i++)
        IL_TRY(il_executef(connection, err, "%s", database->session.items[i]));
    return IL_OK;
}

il_status il_connect(il_engines *engines, const il_engine_config *engine, const il_cancel *cancel,
                     il_connection **connection, il_error *err) {
    *connection = NULL;
    if (engine->unusable)
        return il_fail_at(err, IL_EDEFINITION, engine->location, "%s", engine->unusable);
    IL_TRY(il_cancel_check(cancel, err));
    il_arena *arena = il_arena_new();
    il_connection *fresh = IL_NEW(arena, il_connection);
    il_database *database = database_of(engines, engine);
    *fresh = (il_connection){.database = database,
                             .backend = database->backend,
                             .cancel = cancel,
                             .arena = arena,
                             .only_schema = il_strdup(arena, engine->only_schema)};
    pthread_mutex_init(&fresh->lock, NULL);
    il_engines_retain(engines);
    il_status status = establish(fresh, err);
    if (status != IL_OK) {
        if (engines->config && engines->config->engines.count > 1)
            il_error_prefix(err, "engine \"%s\"", engine->name);
        il_disconnect(fresh);
        return status;
    }
    il_watcher_add(fresh);
    *connection = fresh;
    return IL_OK;
}

bool il_engine_is_in_use(il_engines *engines, const il_engine_config *engine) {
    bool is_in_use = false;
    pthread_mutex_lock(&engines->lock);
    for (size_t i = 0; i < engines->databases.count; i++)
        is_in_use |= il_equal(engines->databases.items[i]->config->name, engine->name);
    pthread_mutex_unlock(&engines->lock);
    return is_in_use;
}

il_status il_engine_ping(il_engines *engines, const il_engine_config *engine,
                         const il_cancel *cancel, il_error *err) {
    il_connection *connection = NULL;
    il_arena *arena = il_arena_new();
    il_rows rows = {0};
    il_status status = il_connect(engines, engine, cancel, &connection, err);
    if (status == IL_OK) status = il_fetch_plainf(connection, arena, &rows, err, "SELECT 1 AS one");
    il_disconnect(connection);
    il_arena_free(arena);
    return status;
}

static const il_engine_config memory = {
    .name = "memory", .type = &il_duckdb_engine, .dialect = &il_duckdb, .database = ":memory:"};

void il_read_memory(const il_host *host, const il_cancel *cancel, const il_sql *query,
                    struct ArrowArrayStream *stream) {
    il_engines *engines = il_engines_open(NULL, host, IL_READ_WRITE);
    il_read(engines, &memory, cancel, query, stream);
    il_engines_close(engines);
}

il_status il_connect_memory(const il_host *host, const il_cancel *cancel,
                            il_connection **connection, il_error *err) {
    il_engines *engines = il_engines_open(NULL, host, IL_READ_WRITE);
    il_status status = il_connect(engines, &memory, cancel, connection, err);
    il_engines_close(engines);
    return status;
}

void il_disconnect(il_connection *connection) {
    if (!connection) return;
    il_engines *engines = connection->database->engines;
    il_watcher_remove(connection);
    il_rollback(connection);
    il_scratch_drop_all(connection);
    hang_up(connection);
    connection->database->connections--;
    pthread_mutex_destroy(&connection->lock);
    il_arena_free(connection->arena);
    il_engines_close(engines);
}

const il_engine_config *il_connection_engine(const il_connection *connection) {
    return connection->database->config;
}

const il_dialect *il_connection_dialect(const il_connection *connection) {
    return connection->database->config->dialect;
}

il_status il_connect_file(il_arena *arena, const il_host *host, const char *path, il_access access,
                          const il_cancel *cancel, il_connection **connection, il_error *err) {
    il_engine_config *file = IL_NEW(arena, il_engine_config);
    *file = (il_engine_config){
        .name = "file", .type = &il_duckdb_engine, .dialect = &il_duckdb, .database = path};
    il_engines *engines = il_engines_open(NULL, host, access);
    const il_status status = il_connect(engines, file, cancel, connection, err);
    il_engines_close(engines);
    return status;
}

il_engine_config il_scratch_engine(const il_config *config) {
    const il_engine_config *usual = config->default_engine;
    return (il_engine_config){.name = "scratch",
                              .type = &il_duckdb_engine,
                              .dialect = &il_duckdb,
                              .database = ":memory:",
                              .settings = usual->dialect->is_embedded ? usual->settings : NULL};
}
