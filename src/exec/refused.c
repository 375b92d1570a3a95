#include "exec/refused.h"

#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "engine/arrow.h"
#include "exec/observe.h"

static const il_table kept = {.name = "refused"};

static const char *hashed(il_arena *arena, const char *name) {
    return il_digest(arena, il_lower(arena, name));
}

/* From the root. */
static const char *path_of(const il_refused *refused, const il_model *model,
                           const il_check *check) {
    il_arena *arena = refused->arena;
    const char *path = il_path_join(arena, il_path_directory(arena, refused->config->state_path),
                                    il_format(arena, "refused/%s", refused->environment));
    if (model) path = il_path_join(arena, path, hashed(arena, model->name));
    return check ? il_format(arena, "%s/rows_%s.duckdb", path, hashed(arena, check->name)) : path;
}

static void remove_path(const il_refused *refused, const char *path) {
    il_remove_tree(il_path_join(refused->arena, refused->config->root, path));
}

void il_refused_keep(const il_checking *checking, const il_check *check, const il_sql *rows) {
    const il_refused *refused = checking->context;
    const char *path = path_of(refused, checking->model, check);
    il_connection *file = NULL;
    il_error err = {0};
    remove_path(refused, path);
    if (il_connect_file(refused->arena, refused->host, path, IL_READ_WRITE, checking->cancel, &file,
                        &err) == IL_OK) {
        struct ArrowArrayStream stream;
        il_read_on(
            checking->connection,
            il_sql_format(refused->arena, rows->dialect, "%Q LIMIT %d", rows, IL_MOST_REFUSED_ROWS),
            &stream);
        il_load(file, &kept, &stream, NULL, &err);
    }
    il_disconnect(file);
    if (err.status != IL_OK) remove_path(refused, path);
    if (err.status != IL_OK && err.status != IL_ECANCELLED)
        il_warn(refused->events, "the rows that failed \"%s\" were not kept for `checks show`: %s",
                check->name, il_redact(refused->arena, refused->config, err.message));
    il_error_clear(&err);
}

il_status il_refused_open(const il_refused *refused, const il_model *model, const il_check *check,
                          il_connection **connection, const il_sql **rows, il_error *err) {
    const char *path = path_of(refused, model, check);
    if (!il_path_exists(refused->config->root, path)) return IL_OK;
    *rows = il_sql_format(refused->arena, &il_duckdb, "FROM %T", &kept);
    return il_connect_file(refused->arena, refused->host, path, IL_READ_ONLY, NULL, connection,
                           err);
}

bool il_refused_any(const il_refused *refused) {
    return il_path_exists(refused->config->root, path_of(refused, NULL, NULL));
}

void il_refused_forget(const il_refused *refused, const il_model *model) {
    remove_path(refused, path_of(refused, model, NULL));
}

void il_refused_expire(il_arena *arena, const il_config *config, int64_t until) {
    const il_refused all = {arena, .config = config, .environment = "*/*/*"};
    const il_value *files = il_observe_files(arena, config->root, path_of(&all, NULL, NULL));
    for (size_t i = 0; i < il_size(files); i++) {
        const char *path = files->members.items[i].key;
        struct stat facts;
        if (stat(il_path_join(arena, config->root, path), &facts) == 0 &&
            facts.st_mtime <= until / IL_SECOND)
            remove_path(&all, path);
    }
}
