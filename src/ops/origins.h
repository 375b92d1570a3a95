/* All that one column derives from. */
#ifndef IL_OPS_ORIGINS_H
#define IL_OPS_ORIGINS_H

#include "ops/columns.h"

/* Adds to `result`, the nearest first:
 *
 *   origins         [{model or table, column, into: "model.column", possible}]
 *   opaque_origins  the models at which the trail ends, though they read others */
void il_describe_origins(const il_column_graph *graph, const il_model *model, const char *column,
                         bool at_any_distance, il_value *result);

#endif
