/* File deliveries. */
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "engine/catalog.h"
#include "exec/write/export.h"

/* The file aside has another ending, so the engine cannot tell this by itself. */
static const char *compression_of(const il_model *model) {
    if (il_equal_nocase(model->format, "parquet")) return "snappy";
    if (il_ends_with(model->path, ".gz")) return "gzip";
    return il_ends_with(model->path, ".zst") ? "zstd" : "uncompressed";
}

static il_status copy_rows(il_file_delivery *file, il_connection *duckdb, const il_sql *query,
                           il_error *err) {
    const char *format = file->model->format, *compression = compression_of(file->model);
    const il_strings partition_by = file->model->partition_by;
    il_sql *copy =
        il_sql_format(file->arena, &il_duckdb, "COPY (%Q\n) TO %L (FORMAT %s, COMPRESSION %s, ",
                      query, file->aside, format, compression);
    if (partition_by.count) IL_TRY(il_make_directories(file->aside, err));
    il_sql_append(copy, partition_by.count ? "PARTITION_BY (%C))" : "USE_TMP_FILE false)",
                  partition_by);
    IL_TRY(il_execute(duckdb, copy, &file->rows, err));
    if (file->rows >= 0) return IL_OK;
    /* DuckDB gives no count for a statement with a dynamic PIVOT. */
    return il_fetch_int(
        duckdb,
        il_sql_format(
            file->arena, &il_duckdb, "SELECT count(*) FROM read_%s(%L, compression = %L)", format,
            partition_by.count ? il_path_join(file->arena, file->aside, "**") : file->aside,
            compression),
        &file->rows, err);
}

static il_status copy_to_file(il_file_delivery *file, il_connection *duckdb, const il_sql *query,
                              il_error *err) {
    il_export export = {file, duckdb, query};
    il_status status = il_export_prepare(&export, err);
    if (status == IL_OK) status = copy_rows(file, duckdb, export.query, err);
    il_export_finish(&export);
    return status;
}

/* Other engines cannot reach this machine's files. */
static il_status copy_through_duckdb(il_file_delivery *file, il_error *err) {
    il_connection *duckdb = NULL;
    IL_TRY(il_connect_memory(file->host, file->cancel, &duckdb, err));
    const il_table staged = il_scratch_table(duckdb, file->arena);
    struct ArrowArrayStream rows = {0};
    il_read_on(file->connection, file->query, &rows);
    il_status status = il_load(duckdb, &staged, &rows, &file->rows, err);
    if (status == IL_OK)
        status = copy_to_file(file, duckdb,
                              il_sql_format(file->arena, &il_duckdb, "FROM %T", &staged), err);
    il_disconnect(duckdb);
    return status;
}

static const char *with_today(il_arena *arena, const char *path) {
    static const char *const stamps[] = {"${date}", "${datetime}"};
    const time_t now = il_now() / IL_SECOND;
    struct tm parts;
    gmtime_r(&now, &parts);
    const char *today =
        il_format(arena, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    const char *values[] = {today, il_format(arena, "%sT%02d%02d%02dZ", today, parts.tm_hour,
                                             parts.tm_min, parts.tm_sec)};
    for (size_t i = 0; i < IL_COUNT(stamps); i++)
        for (const char *at = NULL; (at = strstr(path, stamps[i]));)
            path = il_format(arena, "%.*s%s%s", (int)(at - path), path, values[i],
                             at + strlen(stamps[i]));
    return path;
}

/* Something under `root`/`within` that no delivery has written, or NULL. */
static const char *find_foreign(il_arena *arena, const char *root, const char *within) {
    DIR *folder = opendir(il_format(arena, "%s/%s", root, within));
    if (!folder) return errno == ENOENT ? NULL : within;
    const char *foreign = NULL;
    for (const struct dirent *entry = readdir(folder); entry && !foreign; entry = readdir(folder)) {
        const char *name = entry->d_name;
        if (il_is_one_of(name, (const char *const[]){".", "..", ".DS_Store", NULL}) ||
            (*within && fnmatch("data_[0-9]*", name, 0) == 0))
            continue;
        const char *path = il_format(arena, "%s%s%s", within, *within ? "/" : "", name);
        foreign = strchr(name, '=') ? find_foreign(arena, root, path) : path;
    }
    closedir(folder);
    return foreign;
}

/* The whole folder is replaced, so it must hold nothing but partitions. */
static il_status refuse_foreign_files(const il_file_delivery *file, il_error *err) {
    const char *foreign = find_foreign(file->arena, file->path, "");
    if (!foreign) return IL_OK;
    il_error_set(err, IL_EREFUSED, file->model->location,
                 "the partitions at \"%s\" would replace %s", file->model->path,
                 *foreign ? il_format(file->arena, "\"%s\"", foreign) : "a file");
    return il_hint(err, "give `path` a folder of its own");
}

il_status il_write_file_aside(il_file_delivery *file, il_error *err) {
    char *path = il_strdup(file->arena, with_today(file->arena, file->model->path));
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';) path[--end] = '\0';
    if (strstr(path, "://")) {
        il_error_set(err, IL_EDEFINITION, file->model->location,
                     "cannot deliver to \"%s\": only a local file can be renamed into place", path);
        return il_hint(err, "give `path` a local file, and copy it from there");
    }
    file->path = path = il_path_join(file->arena, il_host_root(file->host), path);
    if (file->model->partition_by.count) IL_TRY(refuse_foreign_files(file, err));
    const char *directory = il_path_directory(file->arena, path), *slash = strrchr(path, '/');
    IL_TRY(il_make_directories(directory, err));
    /* One name for each path, so the next delivery replaces what a crash left. No reader's glob
     * for the format matches it. */
    file->aside = il_format(file->arena, "%s/.%s.partial", directory, slash ? slash + 1 : path);
    il_remove_tree(file->aside);
    const il_status status = il_connection_dialect(file->connection)->is_embedded
                                 ? copy_to_file(file, file->connection, file->query, err)
                                 : copy_through_duckdb(file, err);
    if (status != IL_OK) il_remove_tree(file->aside);
    return status;
}
