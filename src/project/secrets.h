/* Finds the secrets in a configuration, for il_redact to mask. */
#ifndef IL_PROJECT_SECRETS_H
#define IL_PROJECT_SECRETS_H

#include "project/config.h"

/* Whether a variable, option or header of this name is likely to hold a secret. */
bool il_sounds_secret(il_arena *arena, const char *name);
/* The value of a variable, option or header, if its name says that it is secret. */
void il_secrets_note_named(il_arena *arena, il_config *config, const char *name, const char *value);
/* All that is secret in interlace.yaml, once its variables are filled in. */
void il_secrets_note_file(il_arena *arena, il_config *config, const il_value *file);
/* The settled variables, with --var's. Marks each that holds a secret as "secret". */
void il_secrets_note_vars(il_arena *arena, il_config *config, il_value *vars);

/* A part of an address, with each %41 as the byte that it stands for. */
const char *il_percent_decoded(il_arena *arena, const char *text);

#endif
