/* Finds the files under a project's folders, less hidden ones and editors' backups. */
#ifndef IL_PROJECT_DISCOVER_H
#define IL_PROJECT_DISCOVER_H

#include "project/config.h"
#include "project/problems.h"

typedef struct il_found_file {
    const char *path;      /* from the project root */
    const char *inside;    /* the part of `path` below its folder */
    const char *extension; /* the part of `path` after the last dot */
} il_found_file;

typedef IL_VEC(il_found_file) il_found_files;

/* Those with one of the `extensions`, which end with NULL, in the same order on every machine. */
il_found_files il_discover(il_problems *problems, const il_config *config, il_strings folders,
                           const char *const *extensions);

#endif
