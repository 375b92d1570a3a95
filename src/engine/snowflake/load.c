/* Rows enter in bulk: a DuckDB writes them as Parquet files, PUT uploads those to a stage that ends
 * with the session, and one COPY INTO loads them all. */
#include "base/files.h"
#include "base/hash.h"
#include "engine/snowflake/snowflake.h"

/* Sets `files` to their paths; there are none without rows. */
static il_status write_files(il_connection *duckdb, il_arena *arena,
                             struct ArrowArrayStream *stream, const char *folder, il_rows *files,
                             int64_t *count, il_error *err) {
    const il_table rows = il_scratch_table(duckdb, arena);
    IL_TRY(il_executef(duckdb, err, "SET memory_limit = '512MB'; SET temp_directory = %L",
                       il_path_join(arena, folder, "spill")));
    IL_TRY(il_load(duckdb, &rows, stream, count, err));
    if (!*count) return IL_OK;
    IL_TRY(il_executef(duckdb, err, "COPY %T TO %L (FORMAT parquet, FILE_SIZE_BYTES '128MB')",
                       &rows, il_path_join(arena, folder, "rows")));
    return il_fetch_plainf(duckdb, arena, files, err, "SELECT file FROM glob(%L)",
                           il_path_join(arena, folder, "rows/*"));
}

static il_status copy_files(il_connection *connection, il_arena *arena, const il_table *table,
                            const il_rows *files, il_error *err) {
    const il_table stage = {.schema = il_meta_schema(connection),
                            .name = il_format(arena, "load_%s", il_random_token(arena))};
    IL_TRY(il_schema_ensure(connection, &stage, err));
    IL_TRY(il_executef(connection, err, "CREATE TEMPORARY STAGE %T", &stage));
    for (size_t i = 0; i < files->count; i++)
        IL_TRY(il_executef(connection, err, "PUT %L @%T AUTO_COMPRESS = FALSE",
                           il_format(arena, "file://%s", il_cell(files, i, 0)), &stage));
    /* By default the text \N would become NULL. */
    return il_executef(connection, err,
                       "COPY INTO %T FROM @%T FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = "
                       "TRUE BINARY_AS_TEXT = FALSE USE_VECTORIZED_SCANNER = TRUE NULL_IF = ())"
                       " MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE PURGE = TRUE",
                       table, &stage);
}

/* COPY INTO succeeds on a stage that lacks a file. */
static il_status require_rows(il_connection *connection, il_arena *arena, const il_table *table,
                              int64_t sent, il_error *err) {
    il_rows rows = {0};
    int64_t loaded = 0;
    IL_TRY(il_fetch_plainf(connection, arena, &rows, err, "SELECT count(*) FROM %T", table));
    if (il_parse_int(il_cell(&rows, 0, 0), &loaded) && loaded == sent) return IL_OK;
    return il_fail(err, IL_EENGINE, "Snowflake loaded %s of %s", il_cell(&rows, 0, 0),
                   il_counted(arena, sent, "row"));
}

static il_status load_through(il_connection *connection, il_arena *arena, const il_table *table,
                              struct ArrowArrayStream *stream, const char *folder, il_error *err) {
    il_connection *duckdb = NULL;
    il_rows files = {0};
    int64_t count = 0;
    IL_TRY(
        il_connect_memory(connection->database->engines->host, connection->cancel, &duckdb, err));
    const il_status status = write_files(duckdb, arena, stream, folder, &files, &count, err);
    il_disconnect(duckdb);
    IL_TRY(status);
    if (!count) return IL_OK;
    IL_TRY(copy_files(connection, arena, table, &files, err));
    return require_rows(connection, arena, table, count, err);
}

il_status il_snowflake_ingest(il_connection *connection, const il_table *table, bool append,
                              struct ArrowArrayStream *stream, il_error *err) {
    (void)append; /* every column has a wire_type, so the table is there */
    il_arena *arena = il_arena_new();
    const char *folder = NULL;
    il_status status = il_make_private_folder(arena, &folder, err);
    if (status == IL_OK) {
        status = load_through(connection, arena, table, stream, folder, err);
        il_remove_tree(folder);
    }
    if (stream->release) stream->release(stream);
    il_arena_free(arena);
    return status;
}
