/* ADBC, in a session without autocommit, and a COMMIT after each change of rows. A statement runs
 * on when its client is killed, and would otherwise commit at any later time. */
#include "engine/adbc.h"
#include "engine/snowflake/snowflake.h"
#include "sql/token.h"

static il_status send_shielded(il_connection *connection, il_arena *arena, const char *word,
                               il_error *err) {
    pthread_mutex_lock(&connection->lock);
    connection->interruptible = false;
    pthread_mutex_unlock(&connection->lock);
    int64_t rows = 0;
    return il_adbc_execute(connection, il_sql_format(arena, &il_snowflake, "%s", word), &rows, err);
}

/* `witness` may be NULL. */
static il_status commit_alone(il_connection *connection, const il_sql *sql, const il_sql *witness,
                              int64_t *rows, il_error *err) {
    il_arena *arena = il_arena_new();
    int64_t ignored_rows = 0;
    il_status status = il_adbc_execute(connection, sql, rows, err);
    if (status == IL_OK && witness)
        status = il_adbc_execute(connection, witness, &ignored_rows, err);
    if (status == IL_OK) status = send_shielded(connection, arena, "COMMIT", err);
    il_error ignored = {0};
    if (status != IL_OK) send_shielded(connection, arena, "ROLLBACK", &ignored);
    il_error_clear(&ignored);
    il_arena_free(arena);
    return status;
}

static il_status execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                         il_error *err) {
    static const char *const changes[] = {"insert", "update", "delete", "merge", "copy"};
    const il_token first = il_token_next(sql, 0);
    for (size_t i = 0; i < IL_COUNT(changes); i++)
        if (il_token_is(sql, first, changes[i]))
            return commit_alone(connection, sql, NULL, changed_rows, err);
    int64_t uncounted = 0; /* CREATE TABLE AS gives a status, not a count */
    return il_adbc_execute(connection, sql, &uncounted, err);
}

const il_driver il_snowflake_driver = {
    execute,        il_adbc_query,      il_adbc_next, il_adbc_finish, il_snowflake_ingest,
    il_adbc_cancel, il_adbc_disconnect, il_adbc_close};

/* Apart from the markers, and by INSERT alone, so that no append waits for a lock on it. */
static il_table witnesses(const il_connection *connection) {
    return (il_table){.schema = il_meta_schema(connection), .name = "appends"};
}

static il_status insert(il_connection *connection, il_arena *arena, const il_sql *statement,
                        const char *label, il_error *err) {
    const il_table table = witnesses(connection);
    IL_TRY(il_schema_ensure(connection, &table, err));
    IL_TRY(il_executef(connection, err, "CREATE TABLE IF NOT EXISTS %T (token VARCHAR)", &table));
    IL_TRY(il_statement_enter(connection, err));
    int64_t rows = 0;
    const il_status status = commit_alone(
        connection, statement,
        il_sql_format(arena, &il_snowflake, "INSERT INTO %T VALUES (%L)", &table, label), &rows,
        err);
    return il_statement_leave(connection, status, err);
}

static il_status forget(il_connection *connection, il_arena *arena, const char *label,
                        il_error *err) {
    (void)arena;
    const il_table table = witnesses(connection);
    return il_executef(connection, err, "DELETE FROM %T WHERE token = %L", &table, label);
}

const il_witnesses il_snowflake_witnesses = {insert, forget};

il_status il_snowflake_append_find(il_connection *connection, il_arena *arena,
                                   const il_table *table, const char *label, bool *found,
                                   il_error *err) {
    (void)table;
    const il_table asked = witnesses(connection);
    IL_TRY(il_table_exists(connection, &asked, found, err));
    il_rows rows = {0};
    if (*found)
        IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                               "SELECT token FROM %T WHERE token = %L", &asked, label));
    *found = rows.count > 0;
    return IL_OK;
}
