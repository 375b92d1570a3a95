/* The inside of interlace.h, in values and il_errors. Every front end performs its operations here.
 */
#ifndef IL_WORKSPACE_WORKSPACE_H
#define IL_WORKSPACE_WORKSPACE_H

#include <interlace.h>

#include "ops/operation.h"
#include "state/lock.h"

typedef struct interlace_workspace {
    il_arena *arena;
    il_host host;
    /* Set while it is held. Otherwise each call opens what it needs, and closes it again. */
    il_lock *lock; /* NULL where writers share the project, and each call takes its own */
    il_engines *engines;
} il_workspace;

bool il_is_project(const char *folder);
il_status il_require_project(const char *folder, il_error *err);

/* `folder` is as for interlace_open. `python` is NULL unless the program has an interpreter. */
il_status il_workspace_open(const char *folder, il_python *python, il_workspace **workspace,
                            il_error *err);
/* interlace_open(NULL, error) for the Python package, which runs the project's models. */
IL_EXPORT interlace_workspace *il_open_with_python(il_python *python, interlace_error **error);

/* Takes the writer's lock, and keeps it and the engines for all calls until il_workspace_release.
 * No call may be under way at either, the holder lets one write at a time, and `config` outlasts
 * the hold. */
il_status il_workspace_hold(il_workspace *workspace, const il_config *config, il_error *err);
void il_workspace_release(il_workspace *workspace);

/* The caller gives the call its arena, and what else it has of the fields before `result`. */
il_status il_workspace_perform(const il_workspace *workspace, const il_operation *operation,
                               il_call *call, il_error *err);

#endif
