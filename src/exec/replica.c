#include "exec/replica.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "base/fault.h"
#include "base/files.h"
#include "base/hash.h"
#include "state/load.h"
#include "state/lock.h"

enum { LONGEST_NOTE = 1 << 10 };

static const char *published_digest(il_arena *arena, const il_environment *production) {
    il_hash hash = il_hash_new();
    il_hash_number(&hash, production->generation);
    for (size_t i = 0; i < production->entries.count; i++) {
        const il_build *build = production->entries.items[i]->build;
        if (build) il_hash_field(&hash, build->storage->version);
    }
    return il_hash_finish(&hash, arena);
}

static const char *hidden_beside(il_arena *arena, const char *path, const char *ending) {
    return il_format(arena, "%s/.%s.%s", il_path_directory(arena, path), il_path_name(path),
                     ending);
}

static il_status copy_into_place(il_warehouse *warehouse, const il_engine_config *engine,
                                 const char *path, il_error *err) {
    il_arena *arena = warehouse->arena;
    const char *aside = hidden_beside(arena, path, "partial");
    il_connection *connection = NULL;
    IL_TRY(il_connect(warehouse->engines, engine, warehouse->cancel, &connection, err));
    il_status status = il_database_copy(connection, aside, err);
    il_disconnect(connection);
    il_crash_point("replica:copied");
    if (status == IL_OK) {
        /* One that a reader has written would be replayed into the new copy. */
        unlink(il_format(arena, "%s.wal", path));
        status = il_file_move_into_place(aside, path, err);
    }
    if (status != IL_OK) unlink(aside);
    return status;
}

/* A note beside the replica says what it holds, and that the file is ours to replace. */
static il_status refresh(il_warehouse *warehouse, const il_engine_config *engine, bool renews,
                         il_error *err) {
    il_arena *arena = warehouse->arena;
    const char *path = il_path_join(arena, warehouse->config->root, engine->replica);
    const char *note = hidden_beside(arena, path, "replica");
    il_records *records = NULL;
    IL_TRY(il_records_load(warehouse->state, arena, &records, err));
    const char *digest =
        published_digest(arena, il_records_environment(arena, records, IL_PRODUCTION));
    if (il_path_exists(IL_HERE, path)) {
        if (!il_path_exists(IL_HERE, note))
            return il_fail(err, IL_EREFUSED,
                           "that file is not a replica; remove it, or choose another path");
        char *noted = NULL;
        size_t length = 0;
        IL_TRY(il_file_read(arena, IL_HERE, note, LONGEST_NOTE, &noted, &length, err));
        if (il_equal(noted, digest) && !renews) return IL_OK;
    } else if (renews) {
        return IL_OK;
    }
    IL_TRY(il_file_write(note, "", 0, err));
    IL_TRY(copy_into_place(warehouse, engine, path, err));
    return il_file_write(note, digest, strlen(digest), err);
}

static void refresh_all(il_warehouse *warehouse, bool renews) {
    assert(il_state_is_under_lock(warehouse->state));
    for (size_t i = 0; i < warehouse->config->engines.count; i++) {
        const il_engine_config *engine = warehouse->config->engines.items[i];
        il_error err = {0};
        if (engine->replica && refresh(warehouse, engine, renews, &err) != IL_OK)
            il_warn(warehouse->events, "the replica %s is left as it was: %s", engine->replica,
                    err.message);
        il_error_clear(&err);
    }
}

void il_replicas_refresh(il_warehouse *warehouse) { refresh_all(warehouse, false); }

void il_replicas_renew(il_warehouse *warehouse) { refresh_all(warehouse, true); }
