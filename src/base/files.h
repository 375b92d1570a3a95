/* Files and paths. Where a function takes a `root`, a relative path starts there. Errors name the
 * path and the system's reason. */
#ifndef IL_BASE_FILES_H
#define IL_BASE_FILES_H

#include "base/error.h"

struct il_cancel;

#define IL_HERE "." /* the working directory, as a root */

/* `path` itself if it is absolute. */
char *il_path_join(il_arena *arena, const char *directory, const char *path);
char *il_path_directory(il_arena *arena, const char *path);
const char *il_path_name(const char *path); /* what follows the last slash */
/* The one spelling of a path that need not exist: absolute, and without links, "." or "..". */
char *il_path_resolve(il_arena *arena, const char *root, const char *path);
/* Also true behind a folder that may not be entered, so that opening it gives the reason. */
bool il_path_exists(const char *root, const char *path);
/* When it was last written, as an instant; 0 if `path` is NULL or not there. */
int64_t il_path_modified_at(const char *root, const char *path);

/* Fails with IL_EIO: `cannot <verb> "<path>": <errno's text>`. */
il_status il_fail_errno(il_error *err, const char *verb, const char *path);

/* The bytes are terminated. A file larger than `limit` is refused unread. */
il_status il_file_read(il_arena *arena, const char *root, const char *path, size_t limit,
                       char **bytes, size_t *length, il_error *err);
/* Also drops a BOM, turns CRLF into LF, and refuses what is not UTF-8. */
il_status il_file_read_text(il_arena *arena, const char *root, const char *path, size_t limit,
                            char **text, size_t *length, il_error *err);

il_status il_make_directories(const char *path, il_error *err);
/* A new folder among the temporary files, which only this user can enter. */
il_status il_make_private_folder(il_arena *arena, const char **path, il_error *err);
/* A file, or a folder with all that it holds, as far as it can. Links are not followed. */
void il_remove_tree(const char *path);
/* Syncs `from` and renames it to `to`, so that `to` is whole at every instant. */
il_status il_file_move_into_place(const char *from, const char *to, il_error *err);
/* The same for a folder. What `to` held is then at `from`. */
il_status il_folder_move_into_place(const char *from, const char *to, il_error *err);
/* With the same permissions. On failure the caller removes `to`. */
il_status il_file_copy(const char *from, const char *to, const struct il_cancel *cancel,
                       il_error *err);
/* Makes missing directories, and writes aside first. */
il_status il_file_write(const char *path, const char *bytes, size_t length, il_error *err);

#endif
