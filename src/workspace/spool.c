#include "workspace/spool.h"

#include <dirent.h>
#include <unistd.h>

#include "base/files.h"
#include "base/hash.h"
#include "engine/arrow.h"

#define FOLDER ".interlace/spool"

static const il_table spooled = {.name = "spooled"};

il_status il_spool_write(const il_call *call, struct ArrowArrayStream *rows, const char **path,
                         il_error *err) {
    *path = il_format(call->arena, FOLDER "/rows_%s.duckdb", il_random_token(call->arena));
    il_connection *connection = NULL;
    il_status status = il_connect_file(call->arena, call->host, *path, IL_READ_WRITE, call->cancel,
                                       &connection, err);
    if (status == IL_OK)
        status = il_load(connection, &spooled, rows, NULL, err);
    else
        rows->release(rows);
    il_disconnect(connection);
    return status;
}

il_status il_spool_read(const il_call *call, const char *path, il_error *err) {
    il_connection *connection = NULL;
    IL_TRY(il_connect_file(call->arena, call->host, path, IL_READ_ONLY, call->cancel, &connection,
                           err));
    struct ArrowArrayStream rows;
    il_read_on(connection, il_sql_format(call->arena, &il_duckdb, "FROM %T", &spooled), &rows);
    const il_status status = call->rows.take(call->rows.context, &rows, err);
    il_disconnect(connection);
    return status;
}

void il_spool_remove(const il_call *call, const char *path) {
    unlink(il_path_join(call->arena, call->host->root, path));
}

void il_spool_clear(const char *root) {
    il_arena *arena = il_arena_new();
    const char *folder = il_path_join(arena, root, FOLDER);
    DIR *listing = opendir(folder);
    if (listing) {
        for (const struct dirent *entry; (entry = readdir(listing));)
            unlink(il_path_join(arena, folder, entry->d_name));
        closedir(listing);
    }
    il_arena_free(arena);
}
