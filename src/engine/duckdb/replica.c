/* Copies an open warehouse as a file, which is several times quicker than COPY FROM DATABASE. */
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/thread.h"
#include "engine/duckdb/duckdb.h"

enum { CHECKPOINT_TRIES = 50 };

/* A query that is under way can keep a checkpoint from taking in all of the log. */
static il_status empty_log(il_connection *connection, const char *log, il_error *err) {
    for (int tries = 0; tries < CHECKPOINT_TRIES; tries++) {
        il_error_clear(err);
        const il_status status =
            il_executef(connection, err, "CHECKPOINT %I", connection->database->catalog);
        struct stat facts;
        if (status == IL_OK && (stat(log, &facts) != 0 || !facts.st_size)) return IL_OK;
        if (status != IL_OK && status != IL_EENGINE && status != IL_EBUSY) return status;
        il_sleep(IL_SECOND / 10);
    }
    return err->status
               ? err->status
               : il_fail(err, IL_EBUSY, "a long query keeps the warehouse from being checkpointed");
}

/* Closing the file drops DuckDB's own lock on it, and leaves our pin (duckdb/locks.h). */
il_status il_duckdb_copy(il_connection *connection, il_arena *arena, const char *to,
                         il_error *err) {
    const il_database *database = connection->database;
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err,
                           "SELECT path FROM duckdb_databases() WHERE database_name = %L",
                           database->catalog));
    const char *path = rows.count ? il_cell(&rows, 0, 0) : NULL;
    if (!path || !il_path_exists(IL_HERE, path))
        return il_fail(err, IL_EREFUSED, "the warehouse is not a file");
    pthread_mutex_lock(&database->engines->flush_turn);
    il_status status = empty_log(connection, il_format(arena, "%s.wal", path), err);
    if (status == IL_OK) status = il_file_copy(path, to, connection->cancel, err);
    pthread_mutex_unlock(&database->engines->flush_turn);
    return status;
}
