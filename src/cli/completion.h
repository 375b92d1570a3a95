/* What a shell may offer next, from the commands' rows and from what is published. */
#ifndef IL_CLI_COMPLETION_H
#define IL_CLI_COMPLETION_H

#include "cli/command.h"

/* [{word, help}] for the word after `typed`, which lacks the program's name. Names come from the
 * state, because pressing Tab must not run a project's Python. */
il_value *il_completions(il_cli *cli, il_strings typed);

#endif
