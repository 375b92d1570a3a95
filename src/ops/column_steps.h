/* Each column's neighbours, from which a reader without the project can piece any trace together.
 */
#ifndef IL_OPS_COLUMN_STEPS_H
#define IL_OPS_COLUMN_STEPS_H

#include "ops/columns.h"

/* Gives each node of il_describe_columns "steps": by column, the lists of ops/origins.h and
 * ops/consumers.h that are not empty, for one step each way. The columns are those that a node
 * lists or describes, and all that they lead to among the nodes. */
void il_describe_column_steps(const il_column_graph *graph, il_value *const *nodes);

#endif
