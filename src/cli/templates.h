/* The starting points under templates/. Each has a file ABOUT, which is not copied: a line that
 * describes it, then the commands to try first. */
#ifndef IL_CLI_TEMPLATES_H
#define IL_CLI_TEMPLATES_H

#include "base/value.h"

il_value *il_templates_list(il_arena *arena); /* [{name, description}] */

/* Gives {template, path, files, kept, next}. It writes nothing if the folder holds a project's
 * files already. `project_name` may be NULL. */
il_status il_template_write(il_arena *arena, const char *template, const char *folder,
                            const char *project_name, il_value **result, il_error *err);

#endif
