/* What a database must do to hold the state. Private to src/state. */
#ifndef IL_STATE_BACKEND_H
#define IL_STATE_BACKEND_H

#include "state/state.h"

#define IL_STATE_SCHEMA "interlace_state" /* in Postgres */

typedef struct il_state_backend {
    /* `rows` is NULL for a statement that gives none. */
    il_status (*run)(il_state *state, const il_sql *sql, il_arena *arena, il_rows *rows,
                     il_error *err);
    il_status (*begin)(il_state *state, il_access access, il_error *err);
    il_status (*commit)(il_state *state, il_error *err);
    void (*rollback)(il_state *state);
    void (*close)(il_state *state);
    /* Whether the state's tables exist. */
    il_status (*is_set_up)(il_state *state, bool *set_up, il_error *err);
    const char *serial_key;  /* the type of a key that counts up by itself */
    const char *preparation; /* a statement that goes before the tables, or NULL */
} il_state_backend;

struct il_state {
    il_arena *arena;
    const il_state_backend *backend;
    const char *place; /* for messages */
    int format;
    struct sqlite3 *sqlite;
    il_connection *connection;
    bool is_under_lock;  /* its process holds the writer's lock */
    bool is_shared;      /* other writers may be at work */
    const char *writer;  /* see state/claims.h */
    int locking_backend; /* the Postgres process of the session that holds that lock, or 0 */
};

/* These set `backend`, after which `close` must be called even if they fail. */
il_status il_state_open_sqlite(il_state *state, const char *path, il_access access, il_error *err);
il_status il_state_open_postgres(il_state *state, const il_config *config, const il_host *host,
                                 il_error *err);

/* Creates the tables if they are missing, and refuses a newer format. Only a writer migrates an
 * older one, so that a look with a new release does not shut the old one out. */
il_status il_state_set_up(il_state *state, il_access access, il_error *err);

#endif
