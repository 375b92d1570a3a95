/* Runs another program, without a shell. */
#ifndef IL_BASE_PROCESS_H
#define IL_BASE_PROCESS_H

#include "base/arena.h"
#include "base/error.h"

/* `arguments` ends with NULL, and its first is looked for on PATH. `output` gets what the program
 * printed to either stream, less the last line end. If it fails, that is the error's message. */
il_status il_process_run(il_arena *arena, const char *const *arguments, const char **output,
                         il_error *err);

#endif
