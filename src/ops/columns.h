/* Column lineage across a project, for the operations that show it. */
#ifndef IL_OPS_COLUMNS_H
#define IL_OPS_COLUMNS_H

#include "project/columns.h"
#include "project/project.h"

typedef struct il_column_graph {
    il_arena *arena;
    const il_project *project;
    il_lineage *lineages; /* by model index; zeroed for a model that was not traced */
    il_map tables;        /* each traced model's il_rowset, by name */
} il_column_graph;

/* Traces the included models and their ancestors. */
il_column_graph il_trace_columns(il_arena *arena, const il_project *project, const bool *included);

/* Gives each traced model's node, where nodes[index] is not NULL:
 *
 *   columns: [{name, sources}], or null if none is known    rows_from: sources    opaque: a reason
 *   sources: [{model or table, column, possible?}]
 *
 * A model whose columns are not all known lists "*", and those that its contract or readers name.
 */
void il_describe_columns(const il_column_graph *graph, il_value *const *nodes);
/* "orders.amount", for one of those sources. */
const char *il_source_label(il_arena *arena, const il_value *source);

#endif
