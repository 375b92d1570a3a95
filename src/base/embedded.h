/* Files built into the library by cmake/embed.cmake. List a folder's as
 *
 *     static const il_embedded_file files[] = {
 *     #include "templates_files.inc"
 *     };
 */
#ifndef IL_BASE_EMBEDDED_H
#define IL_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct il_embedded_file {
    const char *path;  /* within the folder */
    const char *bytes; /* terminated */
    size_t length;
} il_embedded_file;

#endif
