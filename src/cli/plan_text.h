/* A plan's result, for a terminal or for a pull request. */
#ifndef IL_CLI_PLAN_TEXT_H
#define IL_CLI_PLAN_TEXT_H

#include "base/value.h"
#include "cli/output.h"

void il_print_plan(il_arena *arena, il_output *out, const il_value *plan);
void il_print_plan_markdown(il_arena *arena, il_output *out, const il_value *plan);

/* "2 to build, 1 to reuse"; "" if there is nothing to do. */
const char *il_plan_tally(il_arena *arena, const il_value *plan);
/* A change's reason, with what becomes of its history. */
const char *il_change_reason(il_arena *arena, const il_value *change);

#endif
