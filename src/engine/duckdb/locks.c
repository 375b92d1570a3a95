#include "engine/duckdb/locks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

/* Two engines may attach one file. They share its pin, which is lifted while the second opens. */
static pthread_mutex_t opening_turn = PTHREAD_MUTEX_INITIALIZER;

static bool writes(const il_database *database) {
    return database->engines->access == IL_READ_WRITE;
}

static il_file_lock *lock_of(il_database *database, const char *path) {
    il_file_lock *lock =
        il_file_lock_open(path, writes(database) ? O_RDWR : O_RDONLY, database->engines);
    if (lock) IL_PUSH(database->arena, database->file_locks, lock);
    return lock;
}

/* If so the probe stays open, since closing it would drop the lock that the next attempt sees. */
static bool is_written_in_this_process(const char *path) {
    il_file_lock *probe = il_file_lock_open(path, O_RDONLY, &opening_turn);
    if (probe && il_file_lock_holder(probe, F_RDLCK) == getpid()) return true;
    il_file_lock_close(probe);
    return false;
}

il_status il_duckdb_opening_begin(il_duckdb_opening *opening, il_error *err) {
    il_database *database = opening->database;
    const char *home = getenv("HOME");
    if (home && il_starts_with(opening->path, "~/"))
        opening->path = il_format(database->arena, "%s%s", home, opening->path + 1);
    opening->is_file = !strchr(opening->path, ':') || il_path_exists(IL_HERE, opening->path);
    if (!opening->is_file) return IL_OK;
    pthread_mutex_lock(&opening_turn);
    opening->was_pinned = il_file_lock_is_open(opening->path, database->engines);
    if (!opening->was_pinned && is_written_in_this_process(opening->path)) {
        pthread_mutex_unlock(&opening_turn);
        il_error_set(err, IL_EBUSY, (il_location){0},
                     "\"%s\" is already open for writing in this process", opening->path);
        return il_hint(
            err, !il_host_has_python(database->engines->host)
                     ? "wait for the call that is writing to end"
                     : "close the connection that Python code has left open; to read a model, "
                       "name it in depends_on and take it as a parameter");
    }
    opening->lock = lock_of(database, opening->path);
    if (opening->lock) il_file_lock_unpin(opening->lock);
    return IL_OK;
}

il_status il_duckdb_opening_end(il_duckdb_opening *opening, il_status status, il_error *err) {
    if (!opening->is_file) return status;
    il_database *database = opening->database;
    const short type = writes(database) ? F_WRLCK : F_RDLCK;
    il_file_lock *lock = opening->lock ? opening->lock : lock_of(database, opening->path);
    /* It fails only for a file of another kind, which an extension shares between processes. */
    if (lock && (status == IL_OK || opening->was_pinned)) il_file_lock_pin(lock, type);
    pthread_mutex_unlock(&opening_turn);
    if (status != IL_EBUSY || !lock || strstr(err->message, "(PID ")) return status;
    const int holder = il_file_lock_holder(lock, type); /* DuckDB cannot tell whose a pin is */
    if (!holder) return status;
    il_error_set(err, IL_EBUSY, (il_location){0}, "\"%s\" is in use by another process (PID %d)",
                 opening->path, holder);
    return il_hint(err, "wait for it to finish, or stop it");
}
