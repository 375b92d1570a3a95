/* The driver for engines that speak ADBC. */
#ifndef IL_ENGINE_ADBC_H
#define IL_ENGINE_ADBC_H

#include "engine/backend.h"

extern const il_driver il_adbc_driver;
/* Its parts, for a driver that replaces some. */
il_status il_adbc_execute(il_connection *connection, const il_sql *sql, int64_t *changed_rows,
                          il_error *err);
il_status il_adbc_query(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                        il_error *err);
il_status il_adbc_next(il_connection *connection, const il_sql *sql, struct ArrowArray *batch,
                       il_error *err);
void il_adbc_finish(il_connection *connection);
void il_adbc_cancel(il_connection *connection);
void il_adbc_disconnect(il_connection *connection);
void il_adbc_close(void *handle);

typedef struct il_adbc_library {
    const char *name; /* as the host's "driver" operation knows it */
    const char *entry_point;
    const char *variable, *file; /* without Python: the variable that names it, and the default */
    bool counts_in_results;      /* a statement's row count comes as its result */
    bool cancels_statements;     /* and not connections */
    const char *bind_option;     /* of a statement, which il_adbc_bind turns on; or NULL */
    /* Words an error. `report` has "message", and "sqlstate" and details if the driver gave them.
     * `sql` is NULL when no statement failed. */
    il_status (*explain)(il_arena *arena, const il_value *report, const il_sql *sql, il_error *err);
    /* Refuses a statement before it is sent. May be NULL. */
    il_status (*vet)(const il_database *database, const il_sql *sql, il_error *err);
    /* A quicker way than the driver's, for statements whose whole result may be held in memory.
     * The first may be NULL, and gives NULL if the loaded library has no such way. The second takes
     * what it gave; a statement that fails gives a stream that fails. */
    const void *(*direct_find)(il_arena *arena, void *library);
    void (*direct_run)(const void *found, struct AdbcConnection *connection, const char *text,
                       struct ArrowArrayStream *stream);
} il_adbc_library;

/* `options` are the database's keys and values in turn. It also connects. */
il_status il_adbc_open(il_connection *connection, const il_adbc_library *library,
                       il_strings options, il_error *err);
il_status il_adbc_connect(il_connection *connection, il_error *err);
/* The schema of a query, which does not run. */
il_status il_adbc_bind(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                       il_error *err);

#endif
