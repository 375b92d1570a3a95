/* Standard input, read so that Ctrl-C ends the wait. */
#ifndef IL_CLI_INPUT_H
#define IL_CLI_INPUT_H

#include "cli/command.h"

/* All of it, up to 16 MiB. */
il_status il_input_read(il_cli *cli, const char **text, il_error *err);

bool il_can_ask(const il_cli *cli); /* whether a person is at a terminal */
bool il_ask_yes(il_cli *cli, const char *question);

#endif
