/* Rows on their way from the daemon to a caller wait in a DuckDB file, which keeps their types and
 * their order, and takes any number of them in bounded memory. */
#ifndef IL_WORKSPACE_SPOOL_H
#define IL_WORKSPACE_SPOOL_H

#include "ops/call.h"

/* Releases the stream. `path` is from the root; the caller removes that file, also on failure. */
il_status il_spool_write(const il_call *call, struct ArrowArrayStream *rows, const char **path,
                         il_error *err);
/* Gives the file's rows to the call's sink. */
il_status il_spool_read(const il_call *call, const char *path, il_error *err);
void il_spool_remove(const il_call *call, const char *path);
/* Removes what a daemon that died has left. */
void il_spool_clear(const char *root);

#endif
