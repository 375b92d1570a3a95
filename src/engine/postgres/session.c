/* Opens Postgres, if it is a server on which our promises can be kept. */
#include <string.h>

#include "base/system.h"
#include "engine/adbc.h"
#include "engine/postgres/postgres.h"

enum { OLDEST_VERSION = 150000 }; /* MERGE */

static const il_adbc_library library = {
    .name = "postgres",
    .entry_point = "AdbcDriverInit",
    .variable = "INTERLACE_POSTGRES_LIBRARY",
    .file = "libadbc_driver_postgresql" IL_LIBRARY_SUFFIX,
    .explain = il_postgres_explain,
};

/* The check and the keepalives end the work and the locks of a client that has died. The state
 * records each commit as done, so the server must not be able to lose one. */
static const char session[] =
    "SET TimeZone = 'UTC'; SET DateStyle = 'ISO'; SET client_encoding = 'UTF8';"
    " SET standard_conforming_strings = on; SET extra_float_digits = 3; SET idle_session_timeout = "
    "0;"
    " SET client_connection_check_interval = '1s'; SET tcp_keepalives_idle = 60;"
    " SET default_transaction_isolation = 'read committed';"
    " SELECT set_config('lock_timeout', '30s', false) WHERE current_setting('lock_timeout') = '0';"
    " SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') = 'off'";

static const char *with_parameter(il_arena *arena, const char *uri, const char *key,
                                  const char *value) {
    if (strstr(uri, key)) return uri;
    const char *host = strchr(uri, '@') ? strchr(uri, '@') : uri;
    const char *separator = strchr(host, '?') ? "&" : "?";
    return il_format(arena, "%s%s%s=%s", uri, strstr(uri, "://") ? separator : " ", key, value);
}

static il_status apply_settings(il_connection *connection, il_error *err) {
    il_database *database = connection->database;
    const il_value *settings = database->config->settings;
    for (size_t i = 0; i < il_size(settings); i++) {
        const il_member *setting = &settings->members.items[i];
        il_sql *sql =
            il_sql_format(database->arena, &il_postgres, "SELECT set_config(%L, %L, false)",
                          setting->key, setting->value->text);
        if (il_execute(connection, sql, NULL, err) != IL_OK) {
            il_error_prefix(err, "cannot apply the setting \"%s\"", setting->key);
            return il_error_locate(err, setting->location);
        }
        IL_PUSH(database->arena, database->session, sql->buf.text);
    }
    return IL_OK;
}

static il_status ask_number(il_connection *connection, const char *expression, int64_t *number,
                            il_error *err) {
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, connection->arena, &rows, err, "SELECT %s", expression));
    il_parse_int(il_cell(&rows, 0, 0), number);
    return IL_OK;
}

static il_status refuse_old_server(il_connection *connection, il_error *err) {
    int64_t version = 0;
    IL_TRY(ask_number(connection, "current_setting('server_version_num')", &version, err));
    if (version >= OLDEST_VERSION) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "the server is Postgres %d, and Interlace needs 15 or later",
                 (int)(version / 10000));
    return il_hint(err, "upgrade the server");
}

/* While `other` is in a transaction, such a pooler has lent it our server process, or lends us a
 * third. */
static il_status compare_processes(il_connection *own, il_connection *other, bool *is_pooled,
                                   il_error *err) {
    int64_t before = 0, theirs = 0, after = 0;
    IL_TRY(ask_number(own, "pg_backend_pid()", &before, err));
    IL_TRY(il_begin(other, err));
    il_status status = ask_number(other, "pg_backend_pid()", &theirs, err);
    if (status == IL_OK && theirs != before)
        status = ask_number(own, "pg_backend_pid()", &after, err);
    il_rollback(other);
    *is_pooled = after != before;
    return status;
}

/* Before anything is set, which a pooler would leave to its other clients. */
static il_status refuse_pooler(il_connection *connection, il_error *err) {
    il_connection other = {connection->database, connection->backend, .arena = connection->arena,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    bool is_pooled = false;
    il_error no_room = {0}; /* a pooler always has room for another client */
    const bool connected = il_adbc_connect(&other, &no_room) == IL_OK;
    const il_status status =
        connected ? compare_processes(connection, &other, &is_pooled, err) : IL_OK;
    if (other.handle) other.backend->driver->disconnect(&other);
    il_error_clear(&no_room);
    if (status != IL_OK || !is_pooled) return status;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "the address leads to a pooler in transaction mode, which cannot keep a session's "
                 "locks, settings and temporary tables");
    return il_hint(err, "connect to the server's own port, or use a pool in session mode");
}

il_status il_postgres_open(il_connection *connection, il_error *err) {
    il_database *database = connection->database;
    const char *uri =
        with_parameter(database->arena, database->config->database, "connect_timeout", "10");
    const char *options[] = {"uri",
                             with_parameter(database->arena, uri, "application_name", "interlace")};
    IL_TRY(il_adbc_open(connection, &library, (il_strings){options, IL_COUNT(options)}, err));
    IL_TRY(refuse_old_server(connection, err));
    IL_TRY(refuse_pooler(connection, err));
    IL_PUSH(database->arena, database->session, session);
    return apply_settings(connection, err);
}
