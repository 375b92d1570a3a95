/* The CSV files of unit tests, into and out of a scratch DuckDB. A header is `name` or `name:type`.
 * \N is NULL, and so is an empty field, unless it is in quotes or its header says that it is text.
 */
#ifndef IL_EXEC_FIXTURE_H
#define IL_EXEC_FIXTURE_H

#include "base/events.h"
#include "engine/engine.h"

typedef struct il_fixture {
    il_arena *arena;
    il_connection *connection;
    const char *root, *path;
    il_table table;
    const il_events *events; /* for warnings */
} il_fixture;

/* A column's type is its header's, else the one in `known`, else what its values show. A value that
 * would not fit its type unchanged is an error. */
il_status il_fixture_load(const il_fixture *fixture, il_columns known, il_error *err);
/* With types in the header, and sorted rows. */
il_status il_fixture_save(const il_fixture *fixture, il_error *err);

#endif
