/* Reads the command line into a command, its request and its flags. */
#ifndef IL_CLI_ARGUMENTS_H
#define IL_CLI_ARGUMENTS_H

#include "cli/command.h"

/* Leaves cli->command NULL if no whole command is named. Then `*group` is the first word of some,
 * such as "env", or NULL. Asking for "help" or "version" sets that key of cli->flags. */
il_status il_arguments_parse(il_cli *cli, il_strings words, const char **group, il_error *err);

#endif
