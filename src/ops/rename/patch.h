/* Edits to a project's files, which are gathered and then made together. Each file keeps its bytes
 * but for the edits: its line ends, its BOM and its permissions. */
#ifndef IL_OPS_RENAME_PATCH_H
#define IL_OPS_RENAME_PATCH_H

#include "base/map.h"
#include "base/value.h"
#include "sql/rename.h"

typedef struct il_patched_file {
    const char *path, *new_path;
    const char *text; /* "" for one that is to be made */
    bool is_new;
    il_text_edits edits; /* here one may replace no bytes */
} il_patched_file;

typedef struct il_patch {
    il_arena *arena;
    const char *root;
    const il_map *drafts; /* as il_host has them */
    IL_VEC(il_patched_file *) files;
    il_map by_path;
    il_error unreadable;
} il_patch;

il_patched_file *il_patch_file(il_patch *patch, const char *path);
/* The byte at a place, or the end of the file. */
size_t il_patch_offset(const il_patched_file *file, il_location location);
/* The same edit twice is one. */
void il_patch_edit(il_patch *patch, il_patched_file *file, size_t start, size_t end,
                   const char *text);

/* Adds `files`, as [{path, new_path, is_new, edits: [{start, end, text}]}] by byte, and `patch`, a
 * unified diff. */
void il_patch_describe(const il_patch *patch, il_value *result);
/* Whether all of it can be done. */
il_status il_patch_check(il_patch *patch, il_error *err);
/* After a failure it has undone its work. */
il_status il_patch_apply(const il_patch *patch, il_error *err);
void il_patch_undo(const il_patch *patch);

#endif
