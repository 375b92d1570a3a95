/* The lines in which two texts differ. */
#ifndef IL_PLAN_DIFF_H
#define IL_PLAN_DIFF_H

#include "base/arena.h"

/* Unified hunks without file headers, each line ended by a line feed. NULL when the lines are the
 * same, whatever ends them. A NULL text has no lines. Time is linear: texts that differ in very
 * many places get one wide hunk, and a very long result is cut short with a line that says so. */
const char *il_text_diff(il_arena *arena, const char *before, const char *after);

#endif
