/* Help texts, made from the commands' rows. */
#ifndef IL_CLI_HELP_H
#define IL_CLI_HELP_H

#include "cli/command.h"

/* All commands, or with `group` those that start with that word. */
void il_help_commands(il_arena *arena, il_output *out, const char *group);
void il_help_command(il_arena *arena, il_output *out, const il_command *command);

#endif
