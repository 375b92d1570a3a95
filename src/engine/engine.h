/* Engines and their connections. il_engines is safe across threads; a connection is for one thread
 * at a time. Sessions run in UTC. */
#ifndef IL_ENGINE_ENGINE_H
#define IL_ENGINE_ENGINE_H

#include <pthread.h>

#include "base/host.h"
#include "project/config.h"
#include "sql/builder.h"

typedef struct il_engines il_engines;
typedef struct il_connection il_connection;

typedef enum il_access {
    IL_READ_WRITE, /* creates a missing warehouse */
    IL_READ_ONLY,  /* takes a missing warehouse for an empty one */
} il_access;

/* Opens nothing yet: each engine opens at its first connection. `config` outlives the handle. */
il_engines *il_engines_open(const il_config *config, const il_host *host, il_access access);
/* An engine closes once its last connection and stream have. Takes NULL. */
void il_engines_close(il_engines *engines);

/* Those who flush streams through these engines take turns by this mutex. */
pthread_mutex_t *il_engines_flush_turn(il_engines *engines);

/* Once `cancel` is set, the running statement is interrupted and further ones fail, both with
 * IL_ECANCELLED. Committing and rolling back are never interrupted. */
il_status il_connect(il_engines *engines, const il_engine_config *engine, const il_cancel *cancel,
                     il_connection **connection, il_error *err);
/* Whether anybody has tried to connect to it. */
bool il_engine_is_in_use(il_engines *engines, const il_engine_config *engine);
/* Whether it answers. */
il_status il_engine_ping(il_engines *engines, const il_engine_config *engine,
                         const il_cancel *cancel, il_error *err);
/* To a private, empty DuckDB that lasts as long as the connection. */
il_status il_connect_memory(const il_host *host, const il_cancel *cancel,
                            il_connection **connection, il_error *err);
/* To the Postgres at the configuration's `state_url`. The arena outlasts the connection. */
il_status il_connect_state(il_arena *arena, const il_config *config, const il_host *host,
                           const il_cancel *cancel, il_connection **connection, il_error *err);
/* An engine in memory for models that are tried out, with the settings of the project's DuckDB. */
il_engine_config il_scratch_engine(const il_config *config);
/* To a DuckDB file that is no engine of the project. `arena` outlives the connection. */
il_status il_connect_file(il_arena *arena, const il_host *host, const char *path, il_access access,
                          const il_cancel *cancel, il_connection **connection, il_error *err);
void il_disconnect(il_connection *connection); /* rolls back what is open; takes NULL */

/* Whether its scratch tables outlive a process that is killed. */
bool il_scratch_lasts(const il_engine_config *engine);

const il_engine_config *il_connection_engine(const il_connection *connection);
const il_dialect *il_connection_dialect(const il_connection *connection);

/* An error is placed in the user's file where the SQL's map allows. `changed_rows` may be NULL; it
 * gets the rows that an INSERT, UPDATE, DELETE or MERGE touched, or -1 when the engine is silent.
 */
il_status il_execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                     il_error *err);
/* Takes il_sql_append's format. */
il_status il_executef(il_connection *connection, il_error *err, const char *format, ...);

typedef struct il_column {
    const char *name;
    const char *type; /* as the engine spells it in a CAST */
} il_column;

typedef IL_VEC(il_column) il_columns;

/* A small result, with each value as the engine prints it. */
typedef struct il_rows {
    il_strings names;
    il_strings cells; /* row after row; NULL for NULL */
    size_t count;
} il_rows;

static inline const char *il_cell(const il_rows *rows, size_t row, size_t column) {
    return rows->cells.items[row * rows->names.count + column];
}

/* Runs a query with results of any type. Booleans are "true" and "false" on every engine. */
il_status il_fetch(il_connection *connection, il_arena *arena, const il_sql *query, il_rows *rows,
                   il_error *err);
/* The same for a result of any size. `take` gets a few rows at a time, which last until it returns,
 * and says whether it wants more. */
il_status il_fetch_in_parts(il_connection *connection, il_arena *arena, const il_sql *query,
                            bool (*take)(void *context, const il_rows *), void *context,
                            il_error *err);
/* The first value of the first row; 0 for NULL or no row. */
il_status il_fetch_int(il_connection *connection, const il_sql *query, int64_t *number,
                       il_error *err);
/* Binds a query without running it. */
il_status il_describe(il_connection *connection, il_arena *arena, const il_sql *query,
                      il_columns *columns, il_error *err);

/* Such as "DuckDB 1.5.5". */
il_status il_engine_version(il_connection *connection, il_arena *arena, const char **version,
                            il_error *err);

/* Where an engine has no transactions these do nothing, and each statement stands alone. */
bool il_has_transactions(const il_connection *connection);
il_status il_begin(il_connection *connection, il_error *err);
/* Ends the transaction either way; it fails if a failed statement had spoiled it. */
il_status il_commit(il_connection *connection, il_error *err);
void il_rollback(il_connection *connection);

#endif
