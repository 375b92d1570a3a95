/* The results of apply, run, restate and their checks. */
#ifndef IL_CLI_RUN_TEXT_H
#define IL_CLI_RUN_TEXT_H

#include "cli/command.h"

void il_render_run(il_cli *cli, const il_value *result);

void il_print_checks(il_output *out, const il_value *checks);
/* "12 checks passed, 1 warning"; "" for none. */
const char *il_checks_tally(il_arena *arena, const il_value *checks);
/* Each check that did not pass and blocks nothing, with its sample. Errors show the others. */
void il_print_check_warnings(il_output *out, const il_value *checks);

#endif
