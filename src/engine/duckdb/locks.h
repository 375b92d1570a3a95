/* DuckDB's lock on a file is a record lock: a Python model that copies the file drops it, and it
 * does not keep out a second instance in this process, which would delete the live WAL. So each
 * file that an engine opens is pinned (base/file_lock.h) until the engine closes. */
#ifndef IL_ENGINE_DUCKDB_LOCKS_H
#define IL_ENGINE_DUCKDB_LOCKS_H

#include "engine/backend.h"

typedef struct il_duckdb_opening {
    il_database *database;
    const char *path;
    il_file_lock *lock; /* NULL for a file that is not there yet */
    bool is_file, was_pinned;
} il_duckdb_opening;

/* These two go around whatever makes DuckDB open the path. The second follows if the first
 * succeeded, and takes the status of the opening. */
il_status il_duckdb_opening_begin(il_duckdb_opening *opening, il_error *err);
il_status il_duckdb_opening_end(il_duckdb_opening *opening, il_status status, il_error *err);

#endif
