/* Commit markers. A marker is written in the transaction that it stands for, so after a crash its
 * presence says whether that transaction committed. `catalog` is an attach alias, or NULL. */
#ifndef IL_ENGINE_MARKER_H
#define IL_ENGINE_MARKER_H

#include "engine/engine.h"

/* Makes the markers' table if it is missing. Call it outside a transaction, one thread at a time.
 */
il_status il_markers_ensure(il_connection *connection, const char *catalog, il_error *err);
/* Replaces the marker of the same `subject`, so that the table does not grow with use. */
il_status il_marker_write(il_connection *connection, const char *catalog, const char *subject,
                          const char *token, il_error *err);
il_status il_marker_find(il_connection *connection, const char *catalog, const char *token,
                         bool alone, bool *found, il_error *err);

/* Without transactions, an append carries its marker in its own commit. Commits are labelled with
 * `token` until this is called with NULL. */
il_status il_marker_label_commits(il_connection *connection, const char *token, il_error *err);
/* `table` is as il_table_label gives it. */
il_status il_marker_find_append(il_connection *connection, il_arena *arena, const char *table,
                                const char *token, bool *found, il_error *err);

/* Once its intent is settled. */
void il_marker_forget_append(il_connection *connection, const char *token);

#endif
