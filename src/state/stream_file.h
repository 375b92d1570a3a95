/* The SQLite file under the stream log. After a statement fails the rest do nothing, and
 * il_stream_file_end reports the failure, so that a transaction reads as a straight line. */
#ifndef IL_STATE_STREAM_FILE_H
#define IL_STATE_STREAM_FILE_H

#include <sqlite3.h>

#include "engine/engine.h"

typedef struct il_stream_file il_stream_file;

/* Read-only access to a missing file creates nothing, and finds it empty. */
il_status il_stream_file_open(const char *root, const char *path, il_access access,
                              il_stream_file **file, il_error *err);
void il_stream_file_close(il_stream_file *file); /* takes NULL */

void il_stream_file_begin(il_stream_file *file, il_access access);
/* Commits, and a write is then on the disk; or else rolls back and says why. */
il_status il_stream_file_end(il_stream_file *file, il_error *err);

/* Runs a literal `sql`, and gives its first row or NULL. Each letter of `types` takes an argument:
 * t a text, i an int64_t, b an il_buf *. The arguments must last while rows are read. */
sqlite3_stmt *il_stream_file_run(il_stream_file *file, const char *sql, const char *types, ...);
sqlite3_stmt *il_stream_file_next(il_stream_file *file, sqlite3_stmt *row); /* or NULL */

static inline int64_t il_stream_file_int(sqlite3_stmt *row, int column) {
    return row ? sqlite3_column_int64(row, column) : 0;
}

#endif
