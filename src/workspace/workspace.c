#include "workspace/workspace.h"

#include <assert.h>
#include <sys/stat.h>

#include "base/files.h"
#include "state/sqlite_locks.h"
#include "workspace/forward.h"

bool il_is_project(const char *folder) {
    return il_path_exists(folder, IL_CONFIG_FILE) || il_path_exists(folder, "models/");
}

il_status il_require_project(const char *folder, il_error *err) {
    struct stat facts;
    if (stat(folder, &facts) != 0) {
        il_fail_errno(err, "open the project folder", folder);
        return il_hint(err, "name the folder that holds interlace.yaml or models/");
    }
    if (il_is_project(folder)) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "\"%s\" is not an Interlace project: it has no interlace.yaml and no models/",
                 folder);
    return il_hint(err, "`interlace init` starts a new one");
}

il_status il_workspace_open(const char *folder, il_python *python, il_workspace **workspace,
                            il_error *err) {
    assert(!folder || !python); /* Python models expect the root as their working directory */
    IL_TRY(il_require_project(folder ? folder : IL_HERE, err));
    if (python) il_sqlite_guard_locks();
    il_arena *arena = il_arena_new();
    *workspace = IL_NEW(arena, il_workspace);
    **workspace =
        (il_workspace){arena, {folder ? il_path_resolve(arena, IL_HERE, folder) : IL_HERE, python}};
    return IL_OK;
}

void interlace_close(il_workspace *workspace) {
    if (!workspace) return;
    assert(!workspace->engines);
    il_arena_free(workspace->arena);
}

il_status il_workspace_hold(il_workspace *workspace, const il_config *config, il_error *err) {
    assert(!workspace->engines);
    if (!il_writers_share(config))
        IL_TRY(il_lock_acquire(config, &workspace->host, &workspace->lock, err));
    workspace->engines = il_engines_open(config, &workspace->host, IL_READ_WRITE);
    return IL_OK;
}

void il_workspace_release(il_workspace *workspace) {
    il_engines_close(workspace->engines);
    il_lock_release(workspace->lock);
    workspace->engines = NULL;
    workspace->lock = NULL;
}

il_status il_workspace_perform(const il_workspace *workspace, const il_operation *operation,
                               il_call *call, il_error *err) {
    call->host = &workspace->host;
    call->lock = workspace->lock;
    call->engines = workspace->engines;
    return (workspace->engines ? il_perform : il_perform_or_forward)(operation, call, err);
}
