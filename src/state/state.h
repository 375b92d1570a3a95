/* The state database: SQLite, or Postgres for a team. A handle is for one thread at a time. Its SQL
 * is written once, in what both understand. */
#ifndef IL_STATE_STATE_H
#define IL_STATE_STATE_H

#include "engine/engine.h"

typedef struct il_state il_state;

/* Refuses a newer format and a foreign file. Read-only access to a missing state creates nothing,
 * and finds it empty. */
il_status il_state_open(const il_config *config, const il_host *host, il_access access,
                        il_state **state, il_error *err);
void il_state_close(il_state *state); /* takes NULL */
/* Under read-only access it can be an older one, which lacks the newer tables and columns. */
int il_state_format(const il_state *state);

/* Both take il_sql_append's format. */
il_status il_state_execute(il_state *state, il_error *err, const char *format, ...);
il_status il_state_query(il_state *state, il_arena *arena, il_rows *rows, il_error *err,
                         const char *format, ...);
il_sql *il_state_sql(il_arena *arena); /* an empty builder for the state's dialect */
int64_t il_cell_int(const il_rows *rows, size_t row, size_t column); /* 0 for NULL */

/* A transaction that writes, or one that reads a single instant. */
il_status il_state_begin(il_state *state, il_access access, il_error *err);
/* Commits if `status` is IL_OK and otherwise rolls back. Returns the outcome. */
il_status il_state_end(il_state *state, il_status status, il_error *err);

#endif
