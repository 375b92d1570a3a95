/* Keeps secret variables out of stored definitions: a seal stands where the value was. */
#ifndef IL_PROJECT_SEALING_H
#define IL_PROJECT_SEALING_H

#include "project/config.h"

void il_seal(const il_config *config, il_value *stored);
/* Puts back the values that the variables still have. */
void il_unseal(const il_config *config, il_value *stored);
/* The text without its seals' digests, which would let a reader test guesses of a secret. */
const char *il_hide_seals(il_arena *arena, const char *text);
/* Fails if a seal is left in the text, because its variable has another value now. */
il_status il_require_unsealed(const char *text, il_error *err);

#endif
