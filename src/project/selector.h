/* Selectors: names, globs, tag:x, path:x, source:x and state:modified, each with + or a depth
 * before or after, and intersections of those. */
#ifndef IL_PROJECT_SELECTOR_H
#define IL_PROJECT_SELECTOR_H

#include "project/project.h"

/* `modified` and `*selected` hold a flag for each model, by index. With no `select`, all are taken.
 * Ancestors are included only where a + asks for them. */
il_status il_select_models(il_arena *arena, const il_project *project, il_strings select,
                           il_strings exclude, const bool *modified, bool **selected,
                           il_error *err);

#endif
