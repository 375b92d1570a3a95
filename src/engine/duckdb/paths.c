#include "engine/duckdb/paths.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "sql/token.h"

#define FROM_ITS_FOLDER "start the program in the project's folder, and open the project with NULL"

/* NULL if it is the working directory for good. */
static const char *distant_root(const il_database *database) {
    const char *root = il_host_root(database->engines->host);
    return il_equal(root, IL_HERE) ? NULL : root;
}

static bool is_relative(const char *path) { return !strchr("/~", *path) && !strchr(path, ':'); }

const char *il_duckdb_address(const il_database *database, const char *address) {
    static const char *const prefixes[] = {"ducklake:", "duckdb:", "sqlite:"};
    const char *root = distant_root(database), *path = address;
    for (size_t i = 0; i < IL_COUNT(prefixes); i++)
        if (il_starts_with(path, prefixes[i])) path += strlen(prefixes[i]);
    if (!root || !is_relative(path)) return address;
    return il_format(database->arena, "%.*s%s", (int)(path - address), address,
                     il_path_join(database->arena, root, path));
}

static bool are_one_file(const struct stat *here, const char *other) {
    struct stat there;
    return stat(other, &there) == 0 && here->st_dev == there.st_dev && here->st_ino == there.st_ino;
}

/* A seed's copy is named by its content, so either will do. */
static bool is_shadowed(il_arena *arena, const char *root, const char *path) {
    struct stat here;
    return path && *path != '/' && stat(path, &here) == 0 && S_ISREG(here.st_mode) &&
           !are_one_file(&here, il_path_join(arena, root, path)) &&
           strspn(il_path_name(path), "0123456789abcdef") != IL_DIGEST_DIGITS;
}

/* Whether the call that opens at `token` takes something other than paths that are written out. */
static bool computes_path(const il_sql *sql, il_token token) {
    if (!il_token_is(sql, token, "(")) return false;
    token = il_token_next(sql, token.end);
    const bool is_list = il_token_is(sql, token, "[");
    if (is_list) token = il_token_next(sql, token.end);
    for (;; token = il_token_next(sql, token.end)) {
        if (token.kind != IL_TOKEN_STRING && token.kind != IL_TOKEN_QUOTED) return true;
        token = il_token_next(sql, token.end);
        if (token.kind != IL_TOKEN_COMMA) return token.kind != IL_TOKEN_CLOSE;
        if (!is_list) return false;
    }
}

/* Where a text can be a path: in the brackets of a function that may read files, or as a table. */
typedef struct position {
    il_token previous;
    int reader_depth;
} position;

static bool may_be_table(const il_sql *sql, il_token previous) {
    return il_token_is(sql, previous, "from") || il_token_is(sql, previous, "join") ||
           il_token_is(sql, previous, "table") || il_token_is(sql, previous, "summarize") ||
           il_token_is(sql, previous, "describe") || il_token_is(sql, previous, "pivot") ||
           il_token_is(sql, previous, "unpivot") || il_token_is(sql, previous, ":") ||
           il_token_is(sql, previous, ",") || il_token_is(sql, previous, "(");
}

static il_status vet_token(il_arena *arena, const char *root, const il_sql *sql, il_token token,
                           position *at, il_error *err) {
    if (at->reader_depth)
        at->reader_depth += (token.kind == IL_TOKEN_OPEN) - (token.kind == IL_TOKEN_CLOSE);
    if (token.kind == IL_TOKEN_OPEN && !at->reader_depth && at->previous.kind == IL_TOKEN_WORD) {
        const char *name = il_lower(arena, il_token_value(arena, sql, at->previous));
        at->reader_depth = strstr(name, "read") || strstr(name, "scan") ||
                           strstr(name, "parquet_") || strstr(name, "sniff");
        if ((il_starts_with(name, "read_") || il_equal(name, "parquet_scan")) &&
            computes_path(sql, token))
            return il_fail(err, IL_EREFUSED,
                           "DuckDB would look for a computed path in the working directory, which "
                           "is not the project's");
    }
    if ((token.kind != IL_TOKEN_STRING && token.kind != IL_TOKEN_QUOTED) ||
        token.end - token.start >= PATH_MAX)
        return IL_OK;
    const char *path = il_token_value(arena, sql, token);
    const bool is_read =
        at->reader_depth || (path && strchr(path, '.') && may_be_table(sql, at->previous));
    if (!is_read || !is_shadowed(arena, root, path)) return IL_OK;
    return il_fail(err, IL_EREFUSED,
                   "the working directory has a file \"%s\", which DuckDB would read in place of "
                   "the project's",
                   path);
}

static il_status vet(il_arena *arena, const char *root, const il_sql *sql, il_error *err) {
    position at = {0};
    for (il_token token = il_token_next(sql, 0); token.kind != IL_TOKEN_END;
         token = il_token_next(sql, token.end)) {
        if (vet_token(arena, root, sql, token, &at, err) != IL_OK) {
            il_hint(err, FROM_ITS_FOLDER);
            return il_sql_blame(sql, token.start, err);
        }
        at.previous = token;
    }
    return IL_OK;
}

il_status il_duckdb_vet_paths(const il_database *database, const il_sql *sql, il_error *err) {
    const char *root = distant_root(database);
    struct stat here;
    if (!root || (stat(IL_HERE, &here) == 0 && are_one_file(&here, root))) return IL_OK;
    il_arena *arena = il_arena_new();
    const il_status status = vet(arena, root, sql, err);
    il_arena_free(arena);
    return status;
}

il_status il_duckdb_vet_data_path(const il_database *database, const char *path, il_error *err) {
    if (!distant_root(database) || !path || !is_relative(path)) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "its data path \"%s\" is relative, and DuckLake would look for it in the working "
                 "directory",
                 path);
    return il_hint(err, FROM_ITS_FOLDER);
}

il_status il_duckdb_vet_lake(il_connection *connection, const char *alias, il_error *err) {
    const il_database *database = connection->database;
    if (!distant_root(database)) return IL_OK;
    il_rows rows;
    IL_TRY(il_fetch_plainf(connection, database->arena, &rows, err,
                           "SELECT value FROM ducklake_options(%L) WHERE option_name = 'data_path'",
                           alias));
    return il_duckdb_vet_data_path(database, rows.count ? il_cell(&rows, 0, 0) : NULL, err);
}

il_status il_duckdb_search_root(il_connection *connection, il_error *err) {
    const il_database *database = connection->database;
    il_arena *arena = database->arena;
    const char *root = distant_root(database);
    if (!root) return IL_OK;
    if (strchr(root, ',')) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "DuckDB cannot look for files in \"%s\", which has a comma in it", root);
        return il_hint(err, FROM_ITS_FOLDER);
    }
    const char *chosen = il_get_string(database->config->settings, "file_search_path");
    const il_strings more = il_split(arena, chosen ? chosen : "", ",");
    il_strings folders = {0};
    IL_PUSH(arena, folders, root);
    for (size_t i = 0; i < more.count; i++)
        IL_PUSH(arena, folders, il_path_join(arena, root, more.items[i]));
    IL_TRY(il_executef(connection, err, "SET GLOBAL file_search_path = %L",
                       il_join(arena, folders, ",")));
    il_rows views;
    IL_TRY(il_fetch_plainf(connection, arena, &views, err,
                           "SELECT sql FROM duckdb_views() WHERE NOT internal"));
    for (size_t i = 0; i < views.count; i++)
        IL_TRY(il_duckdb_vet_paths(
            database, il_sql_format(arena, &il_duckdb, "%s", il_cell(&views, i, 0)), err));
    return IL_OK;
}
