/* Tells whether two queries on one engine give the same rows, by a digest that takes one scan. */
#ifndef IL_EXEC_CONTENT_H
#define IL_EXEC_CONTENT_H

#include "engine/engine.h"

/* Both queries have `columns`, and only those count. `in_order` has no effect on an engine whose
 * tables have no order. */
il_status il_same_content(il_connection *connection, il_arena *arena, const il_sql *one,
                          const il_sql *other, il_columns columns, bool in_order, bool *same,
                          il_error *err);

#endif
