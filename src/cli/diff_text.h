/* How two tables differ, as ops/compare.h gives it. */
#ifndef IL_CLI_DIFF_TEXT_H
#define IL_CLI_DIFF_TEXT_H

#include "base/value.h"
#include "cli/output.h"

typedef struct il_sides {
    const char *left, *right;
} il_sides;

void il_print_difference(il_arena *arena, il_output *out, const il_value *table, il_sides names);

#endif
