/* Finds the project that a command is about. */
#ifndef IL_CLI_ROOT_H
#define IL_CLI_ROOT_H

#include "cli/command.h"

/* Changes directory to --path, or to the nearest folder upwards that holds a project, and opens
 * the workspace there. */
il_status il_enter_project(il_cli *cli, il_error *err);

#endif
