/* All that derives from one column, or depends on it. */
#ifndef IL_OPS_CONSUMERS_H
#define IL_OPS_CONSUMERS_H

#include "ops/columns.h"

/* Follows a column of a model or of another table through `readers`, which are traced and have
 * upstreams first. Adds to `result`:
 *
 *   impacted          [{model, column, via: "model.column"}]
 *   row_consumers     [{model, via}], whose rows depend on it
 *   other_consumers   the models that only name it
 *   opaque_consumers  those that may use it in any way */
void il_describe_consumers(const il_column_graph *graph, const char *table, const char *column,
                           il_models readers, il_value *result);

/* Whether its query reads this table, which is no model. */
bool il_names_table(il_arena *arena, const il_model *model, const char *table);

#endif
