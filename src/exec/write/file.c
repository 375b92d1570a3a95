/* File deliveries. */
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "exec/write.h"

/* The file aside has another ending, so the engine cannot tell this by itself. */
static const char *compression_of(const il_model *model) {
    if (il_equal_nocase(model->format, "parquet")) return "";
    if (il_ends_with(model->path, ".gz")) return ", COMPRESSION gzip";
    return il_ends_with(model->path, ".zst") ? ", COMPRESSION zstd" : "";
}

il_status il_write_file_aside(il_connection *connection, il_arena *arena, const il_model *model,
                              const il_sql *query, const char **aside, int64_t *rows,
                              il_error *err) {
    if (strstr(model->path, "://")) {
        il_error_set(err, IL_EDEFINITION, model->location,
                     "cannot deliver to \"%s\": only a local file can be renamed into place",
                     model->path);
        return il_hint(err, "give `path` a local file, and copy it from there");
    }
    const char *directory = il_path_directory(arena, model->path);
    const char *slash = strrchr(model->path, '/');
    IL_TRY(il_make_directories(directory, err));
    /* One name for each path, so the next delivery replaces what a crash left. No reader's glob
     * for the format matches it. */
    *aside = il_format(arena, "%s/.%s.partial", directory, slash ? slash + 1 : model->path);
    const il_sql *copy = il_sql_format(arena, il_connection_dialect(connection),
                                       "COPY (%Q\n) TO %L (FORMAT %s, USE_TMP_FILE false%s)", query,
                                       *aside, model->format, compression_of(model));
    il_status status = il_execute(connection, copy, rows, err);
    if (status != IL_OK) unlink(*aside);
    return status;
}
