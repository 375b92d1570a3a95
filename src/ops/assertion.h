/* What a check asserts, in words. */
#ifndef IL_OPS_ASSERTION_H
#define IL_OPS_ASSERTION_H

#include "project/model.h"

/* Whatever decides its verdict is in the text, but for the code of a Python check. */
const char *il_check_assertion(il_arena *arena, const il_check *check);
const char *il_contract_assertion(il_arena *arena, const il_model *model);
/* Changes with all that decides the verdict of a model's check or contract, and not with a query's
 * spacing or comments. NULL if `model` is, or has none of that name. */
const char *il_check_digest(il_arena *arena, const il_model *model, const char *name);

#endif
