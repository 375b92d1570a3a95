/* The difference between the views that an environment should have and those in the engines. */
#ifndef IL_EXEC_VIEWS_H
#define IL_EXEC_VIEWS_H

#include "exec/warehouse.h"

typedef struct il_view_moves {
    il_session *session;
    IL_VEC(il_view_change) changes;
} il_view_moves;

typedef IL_VEC(il_view_moves) il_view_plan;

/* What takes the engines from `before` to `after`. An entry that both share is looked at only on an
 * engine that is open already, where its view is mended if it is gone or shows another table.
 * Fails if an object that Interlace did not create has a view's name. */
il_status il_views_plan(il_warehouse *warehouse, const il_environment *before,
                        const il_environment *after, il_view_plan *plan, il_error *err);

/* The same refusal for one model, before anything is built. */
il_status il_view_name_is_free(il_warehouse *warehouse, const il_session *session,
                               const char *environment, const char *schema, const char *name,
                               il_error *err);

/* Makes their schemas, and waits for readers that they would mislead. */
il_status il_views_ready(const il_warehouse *warehouse, const il_view_moves *moves, il_error *err);

/* Moves the views with no record in the state: each engine in a transaction of its own. */
il_status il_views_sync(il_warehouse *warehouse, const il_environment *before,
                        const il_environment *after, il_error *err);

#endif
