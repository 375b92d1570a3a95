/* Queries from people who may read the warehouse and nothing else. */
#ifndef IL_ENGINE_CONFINED_H
#define IL_ENGINE_CONFINED_H

#include "engine/engine.h"

/* il_describe and il_fetch of at most `limit` rows, outside a transaction. Fails with IL_EREFUSED
 * unless the query is one SELECT that keeps to the engine's own tables and views: no files,
 * attached databases, system tables or settings. */
il_status il_fetch_confined(il_connection *connection, il_arena *arena, const il_sql *query,
                            int64_t limit, il_columns *columns, il_rows *rows, il_error *err);

/* Selects at most `limit` rows, or all for 0, in the order of the query, which has `columns`.
 * `renamed` gives them other names, unless it is empty. */
il_sql *il_first_rows(il_arena *arena, const il_sql *query, il_columns columns, il_strings renamed,
                      int64_t limit);

#endif
