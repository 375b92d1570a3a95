/* The operations as an assistant's tools, and what it may do with them. */
#ifndef IL_MCP_TOOLS_H
#define IL_MCP_TOOLS_H

#include "ops/operation.h"

typedef enum il_allowance {
    IL_MAY_READ,
    IL_MAY_WRITE_SANDBOXES,
    IL_MAY_WRITE_PRODUCTION
} il_allowance;

/* Those that have some use within the allowance. */
il_value *il_tools_list(il_arena *arena, il_allowance allowance);
/* Refuses what goes past the allowance, and turns an edit of files into its preview. */
il_status il_tool_admit(const il_operation *operation, il_value *request, il_allowance allowance,
                        il_error *err);

#endif
