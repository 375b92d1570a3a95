/* What git knows about a project's files. */
#ifndef IL_PROJECT_GIT_H
#define IL_PROJECT_GIT_H

#include "project/config.h"

/* The commit that is checked out, with "-dirty" after it if the project's definitions differ from
 * it. NULL without git, a repository or a commit. */
const char *il_git_commit(il_arena *arena, const il_config *config);

/* Writes the project's folder, as `revision` has it, to the new `folder` under the root. */
il_status il_git_export(il_arena *arena, const char *root, const char *revision, const char *folder,
                        const char **commit, il_error *err);

#endif
