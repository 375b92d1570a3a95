/* Keeps a result small enough for an assistant to read. */
#ifndef IL_MCP_BOUNDS_H
#define IL_MCP_BOUNDS_H

#include "base/value.h"

enum { IL_MOST_RESULT_BYTES = 40000 };

/* Its JSON, with the ends of its longest lists and texts left out as needed. `cuts` says where. */
const char *il_bounded_json(il_arena *arena, const il_value *value, il_strings *cuts);

#endif
