/* File deliveries. */
#include <string.h>
#include <unistd.h>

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
    IL_TRY(il_execute(
        duckdb,
        il_sql_format(file->arena, &il_duckdb,
                      "COPY (%Q\n) TO %L (FORMAT %s, COMPRESSION %s, USE_TMP_FILE false)", query,
                      file->aside, format, compression),
        &file->rows, err));
    if (file->rows >= 0) return IL_OK;
    /* DuckDB gives no count for a statement with a dynamic PIVOT. */
    return il_fetch_int(duckdb,
                        il_sql_format(file->arena, &il_duckdb,
                                      "SELECT count(*) FROM read_%s(%L, compression = %L)", format,
                                      file->aside, compression),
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

il_status il_write_file_aside(il_file_delivery *file, il_error *err) {
    const char *path = file->model->path;
    if (strstr(path, "://")) {
        il_error_set(err, IL_EDEFINITION, file->model->location,
                     "cannot deliver to \"%s\": only a local file can be renamed into place", path);
        return il_hint(err, "give `path` a local file, and copy it from there");
    }
    path = file->path = il_path_join(file->arena, il_host_root(file->host), path);
    const char *directory = il_path_directory(file->arena, path), *slash = strrchr(path, '/');
    IL_TRY(il_make_directories(directory, err));
    /* One name for each path, so the next delivery replaces what a crash left. No reader's glob
     * for the format matches it. */
    file->aside = il_format(file->arena, "%s/.%s.partial", directory, slash ? slash + 1 : path);
    const il_status status = il_connection_dialect(file->connection)->is_embedded
                                 ? copy_to_file(file, file->connection, file->query, err)
                                 : copy_through_duckdb(file, err);
    if (status != IL_OK) unlink(file->aside);
    return status;
}
