#include "state/stream_file.h"

#include <pthread.h>

#include "base/files.h"
#include "state/sqlite_locks.h"

enum { FORMAT = 1, APPLICATION_ID = 0x494C534C /* "ILSL" */, BUSY_MILLISECONDS = 30000 };

static const char SCHEMA[] =
    "CREATE TABLE IF NOT EXISTS log (last_stamp INTEGER NOT NULL, indexed_stamp INTEGER NOT NULL,"
    "  swept_key TEXT NOT NULL);"
    "INSERT INTO log SELECT 0, 0, '' WHERE NOT EXISTS (SELECT 1 FROM log);"
    "CREATE TABLE IF NOT EXISTS streams (name TEXT PRIMARY KEY COLLATE NOCASE,"
    "  head_offset INTEGER NOT NULL, head_stamp INTEGER NOT NULL, head_bytes INTEGER NOT NULL,"
    "  flushed_offset INTEGER NOT NULL DEFAULT 0, flushed_stamp INTEGER NOT NULL DEFAULT 0,"
    "  flushed_bytes INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS batches (stamp INTEGER PRIMARY KEY,"
    "  stream TEXT NOT NULL COLLATE NOCASE, last_offset INTEGER NOT NULL,"
    "  last_byte INTEGER NOT NULL, count INTEGER NOT NULL, keys_expire INTEGER NOT NULL,"
    "  keys BLOB NOT NULL, events BLOB NOT NULL);"
    "CREATE INDEX IF NOT EXISTS batches_by_stream ON batches (stream, stamp);"
    "CREATE TABLE IF NOT EXISTS keys (key TEXT PRIMARY KEY, expires INTEGER NOT NULL)"
    "  WITHOUT ROWID;"
    "CREATE TABLE IF NOT EXISTS added_fields (stream TEXT COLLATE NOCASE,"
    "  name TEXT COLLATE NOCASE, PRIMARY KEY (stream, name)) WITHOUT ROWID;";

typedef struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
} prepared;

struct il_stream_file {
    il_arena *arena;
    const char *path;
    sqlite3 *database;
    IL_VEC(prepared) statements;
    bool writing;
    il_error failure;
};

/* SQLite's busy handler polls, and would starve one writer while another commits without pause.
 * Turns also keep a checkpoint apart from a commit, a race in SQLite before 3.51.3. */
static pthread_mutex_t write_turn = PTHREAD_MUTEX_INITIALIZER;

static bool check(il_stream_file *file, int code) {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE && !file->failure.status)
        il_error_set(&file->failure, IL_ESTATE, (il_location){0}, "the stream log \"%s\": %s",
                     file->path, sqlite3_errmsg(file->database));
    return !file->failure.status;
}

static void execute(il_stream_file *file, const char *script) {
    if (!file->failure.status) check(file, sqlite3_exec(file->database, script, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(il_stream_file *file, const char *sql) {
    for (size_t i = 0; i < file->statements.count; i++)
        if (file->statements.items[i].sql == sql) return file->statements.items[i].statement;
    sqlite3_stmt *statement = NULL;
    if (!check(file, sqlite3_prepare_v2(file->database, sql, -1, &statement, NULL))) return NULL;
    IL_PUSH(file->arena, file->statements, {sql, statement});
    return statement;
}

sqlite3_stmt *il_stream_file_run(il_stream_file *file, const char *sql, const char *types, ...) {
    sqlite3_stmt *statement = file->failure.status ? NULL : prepare(file, sql);
    if (!statement) return NULL;
    sqlite3_reset(statement);
    va_list arguments;
    va_start(arguments, types);
    for (int at = 1; *types; types++, at++) {
        if (*types == 'i') {
            check(file, sqlite3_bind_int64(statement, at, va_arg(arguments, int64_t)));
        } else if (*types == 't') {
            check(file, sqlite3_bind_text(statement, at, va_arg(arguments, char *), -1, NULL));
        } else {
            const il_buf *bytes = va_arg(arguments, const il_buf *);
            check(file, sqlite3_bind_blob64(statement, at, bytes->text, bytes->length, NULL));
        }
    }
    va_end(arguments);
    return il_stream_file_next(file, statement);
}

sqlite3_stmt *il_stream_file_next(il_stream_file *file, sqlite3_stmt *row) {
    if (file->failure.status) return NULL;
    int code = sqlite3_step(row);
    return check(file, code) && code == SQLITE_ROW ? row : NULL;
}

void il_stream_file_begin(il_stream_file *file, il_access access) {
    file->writing = access == IL_READ_WRITE;
    if (file->writing) pthread_mutex_lock(&write_turn);
    il_stream_file_run(file, file->writing ? "BEGIN IMMEDIATE" : "BEGIN", "");
}

il_status il_stream_file_end(il_stream_file *file, il_error *err) {
    for (size_t i = 0; i < file->statements.count; i++)
        sqlite3_reset(file->statements.items[i].statement);
    il_stream_file_run(file, "COMMIT", "");
    if (file->failure.status) sqlite3_exec(file->database, "ROLLBACK", NULL, NULL, NULL);
    if (file->writing) pthread_mutex_unlock(&write_turn);
    return file->failure.status ? il_error_append(err, &file->failure) : IL_OK;
}

static il_status check_format(il_stream_file *file, bool *empty, il_error *err) {
    il_stream_file_begin(file, IL_READ_ONLY);
    sqlite3_stmt *row = il_stream_file_run(file,
                                           "SELECT application_id, user_version,"
                                           " (SELECT count(*) FROM sqlite_schema)"
                                           " FROM pragma_application_id, pragma_user_version",
                                           "");
    int64_t application = il_stream_file_int(row, 0), format = il_stream_file_int(row, 1);
    *empty = il_stream_file_int(row, 2) == 0;
    IL_TRY(il_stream_file_end(file, err));
    if (!*empty && application != APPLICATION_ID) {
        il_error_set(err, IL_ESTATE, (il_location){0},
                     "\"%s\" is another program's file, and was left untouched", file->path);
        return il_hint(err, "set stream_path in interlace.yaml to start a stream log beside it");
    }
    if (format <= FORMAT) return IL_OK;
    il_error_set(err, IL_ESTATE, (il_location){0},
                 "the stream log \"%s\" has format %d, and this version reads up to format %d",
                 file->path, (int)format, FORMAT);
    return il_hint(err, "upgrade Interlace");
}

static il_status create_tables(il_stream_file *file, il_error *err) {
    execute(file, "PRAGMA journal_mode = WAL");
    il_stream_file_begin(file, IL_READ_WRITE);
    execute(file, SCHEMA);
    execute(file, il_format(file->arena, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                            APPLICATION_ID, FORMAT));
    return il_stream_file_end(file, err);
}

static il_status open_database(il_stream_file *file, const char *path, il_error *err) {
    check(file, il_sqlite_open(path, &file->database));
    sqlite3_busy_timeout(file->database, BUSY_MILLISECONDS);
    bool empty = false;
    IL_TRY(check_format(file, &empty, err));
    execute(file, "PRAGMA synchronous = FULL; PRAGMA cache_size = -65536;"
                  "PRAGMA wal_autocheckpoint = 8192; PRAGMA journal_size_limit = 67108864;"
                  "PRAGMA secure_delete = FAST");
    return empty ? create_tables(file, err) : IL_OK;
}

il_status il_stream_file_open(const char *root, const char *path, il_access access,
                              il_stream_file **file, il_error *err) {
    il_arena *arena = il_arena_new();
    il_stream_file *opened = IL_NEW(arena, il_stream_file);
    path = il_path_join(arena, root, path);
    *opened = (il_stream_file){.arena = arena, .path = path};
    bool absent = access == IL_READ_ONLY && !il_path_exists(IL_HERE, path);
    il_status status = absent ? IL_OK : il_make_directories(il_path_directory(arena, path), err);
    if (status == IL_OK) status = open_database(opened, absent ? ":memory:" : path, err);
    if (status != IL_OK) il_stream_file_close(opened);
    *file = status == IL_OK ? opened : NULL;
    return status;
}

void il_stream_file_close(il_stream_file *file) {
    if (!file) return;
    for (size_t i = 0; i < file->statements.count; i++)
        sqlite3_finalize(file->statements.items[i].statement);
    sqlite3_close(file->database);
    il_error_clear(&file->failure);
    il_arena_free(file->arena);
}
