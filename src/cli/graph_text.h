/* A lineage's {model?, nodes, edges}, for a person, for Graphviz or for Mermaid. */
#ifndef IL_CLI_GRAPH_TEXT_H
#define IL_CLI_GRAPH_TEXT_H

#include "base/value.h"
#include "cli/output.h"

void il_print_graph(il_arena *arena, il_output *out, const il_value *graph);
void il_print_graph_dot(il_arena *arena, il_output *out, const il_value *graph);
void il_print_graph_mermaid(il_arena *arena, il_output *out, const il_value *graph);

#endif
