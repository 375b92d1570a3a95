/* The driver for engines that speak ADBC. */
#ifndef IL_ENGINE_ADBC_H
#define IL_ENGINE_ADBC_H

#include "engine/backend.h"

extern const il_driver il_adbc_driver;

typedef struct il_adbc_library {
    const char *name; /* as the host's "driver" operation knows it */
    const char *entry_point;
    const char *variable, *file; /* without Python: the variable that names it, and the default */
    bool counts_in_results;      /* a statement's row count comes as its result */
    /* Words an error. `report` has "message", and "sqlstate" and details if the driver gave them.
     * `sql` is NULL when no statement failed. */
    il_status (*explain)(il_arena *arena, const il_value *report, const il_sql *sql, il_error *err);
    /* Refuses a statement before it is sent. May be NULL. */
    il_status (*vet)(const il_database *database, const il_sql *sql, il_error *err);
} il_adbc_library;

/* `options` are the database's keys and values in turn. It also connects. */
il_status il_adbc_open(il_connection *connection, const il_adbc_library *library,
                       il_strings options, il_error *err);
il_status il_adbc_connect(il_connection *connection, il_error *err);
/* The schema of a query, which does not run. */
il_status il_adbc_bind(il_connection *connection, const il_sql *sql, struct ArrowSchema *schema,
                       il_error *err);

#endif
