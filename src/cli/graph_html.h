/* A lineage with its nodes' columns and details, as one web page that needs no server. */
#ifndef IL_CLI_GRAPH_HTML_H
#define IL_CLI_GRAPH_HTML_H

#include "base/value.h"
#include "cli/output.h"

void il_print_graph_html(il_arena *arena, il_output *out, const il_value *graph);

#endif
