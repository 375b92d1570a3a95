/* What a check asserts, in words. */
#ifndef IL_OPS_ASSERTION_H
#define IL_OPS_ASSERTION_H

#include "project/model.h"

/* Whatever decides its verdict is in the text, but for the code of a Python check. */
const char *il_check_assertion(il_arena *arena, const il_check *check);

#endif
