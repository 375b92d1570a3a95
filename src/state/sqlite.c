#include "base/files.h"
#include "state/backend.h"
#include "state/sqlite_locks.h"

enum { BUSY_MILLISECONDS = 30000 };

static il_status fail(const il_state *state, il_error *err) {
    int code = sqlite3_errcode(state->sqlite);
    bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    il_error_set(err, IL_ESTATE, (il_location){0}, "the state file \"%s\" %s: %s", state->place,
                 damaged ? "is damaged" : "cannot be used", sqlite3_errmsg(state->sqlite));
    if (damaged)
        il_hint(err, "restore it from a backup; or move it aside and apply again, which rebuilds "
                     "every model and leaves the old tables in the warehouse");
    else if (code == SQLITE_FULL || code == SQLITE_IOERR)
        il_hint(err, "the disk may be full: free some space and run the command again");
    else if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_PERM)
        il_hint(err, "the file and its folder must be writable; `state_path` can name another");
    return IL_ESTATE;
}

static void add_row(sqlite3_stmt *statement, il_arena *arena, il_rows *rows) {
    int columns = sqlite3_column_count(statement);
    for (int i = 0; i < columns; i++) {
        if (!rows->count)
            IL_PUSH(arena, rows->names, il_strdup(arena, sqlite3_column_name(statement, i)));
        const char *text = (const char *)sqlite3_column_text(statement, i);
        IL_PUSH(arena, rows->cells, text && !*text ? "" : il_strdup(arena, text));
    }
    rows->count++;
}

static il_status run_text(il_state *state, const char *text, il_arena *arena, il_rows *rows,
                          il_error *err) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(state->sqlite, text, -1, &statement, NULL) != SQLITE_OK)
        return fail(state, err);
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement))
        if (rows) add_row(statement, arena, rows);
    il_status status = code == SQLITE_DONE ? IL_OK : fail(state, err);
    sqlite3_finalize(statement);
    return status;
}

static il_status run(il_state *state, const il_sql *sql, il_arena *arena, il_rows *rows,
                     il_error *err) {
    return run_text(state, sql->buf.text, arena, rows, err);
}

static il_status begin(il_state *state, il_access access, il_error *err) {
    return run_text(state, access == IL_READ_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", NULL, NULL, err);
}

static il_status commit(il_state *state, il_error *err) {
    return run_text(state, "COMMIT", NULL, NULL, err);
}

static void rollback(il_state *state) { sqlite3_exec(state->sqlite, "ROLLBACK", NULL, NULL, NULL); }

static void close_file(il_state *state) { sqlite3_close(state->sqlite); }

static il_status is_set_up(il_state *state, bool *set_up, il_error *err) {
    il_rows tables = {0};
    IL_TRY(run_text(state, "SELECT name FROM sqlite_master WHERE type = 'table'", state->arena,
                    &tables, err));
    *set_up = il_strings_have(tables.cells, "interlace_format");
    if (*set_up || !tables.count) return IL_OK;
    bool is_peers = il_strings_have(tables.cells, "snapshots");
    il_error_set(err, IL_ESTATE, (il_location){0}, "\"%s\" %s; it was left untouched", state->place,
                 is_peers ? "is the state file of the Python package `interlaced`"
                          : "is another program's database");
    return il_hint(err, "to start beside it, set `state_path: .interlace/c/state.db` and "
                        "`database: .interlace/c/warehouse.duckdb` in interlace.yaml");
}

static const il_state_backend backend = {
    .run = run,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .close = close_file,
    .is_set_up = is_set_up,
    .serial_key = "INTEGER PRIMARY KEY AUTOINCREMENT",
};

il_status il_state_open_sqlite(il_state *state, const char *path, il_access access, il_error *err) {
    state->backend = &backend;
    state->place = path;
    if (access == IL_READ_WRITE)
        IL_TRY(il_make_directories(il_path_directory(state->arena, path), err));
    else if (!il_path_exists(IL_HERE, path))
        path = ":memory:";
    if (il_sqlite_open(path, &state->sqlite) != SQLITE_OK) return fail(state, err);
    sqlite3_busy_timeout(state->sqlite, BUSY_MILLISECONDS);
    bool set_up = false;
    IL_TRY(is_set_up(state, &set_up, err));
    /* In this mode readers never wait for the writer, and a commit costs one sync. */
    if (!set_up) IL_TRY(run_text(state, "PRAGMA journal_mode = WAL", NULL, NULL, err));
    return run_text(state, "PRAGMA synchronous = FULL", NULL, NULL, err);
}
