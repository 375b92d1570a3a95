/* The result of `lineage --columns`. */
#ifndef IL_CLI_COLUMNS_TEXT_H
#define IL_CLI_COLUMNS_TEXT_H

#include "base/value.h"
#include "cli/output.h"

/* The sources of each column: of the model that was asked for, or else of all. */
void il_print_columns(il_arena *arena, il_output *out, const il_value *lineage);
/* A graph for cli/graph_text.h whose nodes are columns. */
il_value *il_graph_of_columns(il_arena *arena, const il_value *lineage);

#endif
