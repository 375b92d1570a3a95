/* The lines that differ between two texts. Pure. */
#ifndef IL_PLAN_DIFF_H
#define IL_PLAN_DIFF_H

#include "base/arena.h"

/* Unified hunks, without file names; NULL when the texts are equal. */
const char *il_text_diff(il_arena *arena, const char *before, const char *after);

#endif
