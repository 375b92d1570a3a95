/* For the commands that give rows, as a table, CSV or JSON. */
#ifndef IL_CLI_ROWS_TEXT_H
#define IL_CLI_ROWS_TEXT_H

#include "cli/command.h"

extern const il_option *const il_row_options[];

/* Performs the command's operation. An export has all rows, unless a limit is given. */
il_status il_perform_for_rows(il_cli *cli, il_error *err);
void il_render_rows(il_cli *cli, const il_value *result);

#endif
