/* The Model Context Protocol: an assistant's calls become operations, one at a time. */
#ifndef IL_MCP_SERVER_H
#define IL_MCP_SERVER_H

#include "mcp/tools.h"
#include "workspace/workspace.h"

/* Until standard input ends, or `stop` is set. */
il_status il_mcp_serve(const il_workspace *workspace, il_allowance allowance, int output,
                       const il_cancel *stop, il_error *err);

#endif
