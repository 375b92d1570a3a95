/* Looks at a model's own inputs: its source files and its streams. */
#ifndef IL_EXEC_OBSERVE_H
#define IL_EXEC_OBSERVE_H

#include "base/map.h"
#include "project/model.h"

/* A digest that changes when they do; "" for a model that has none. `stream_versions` maps a
 * stream's name to a text that changes with its events. */
const char *il_observe_sources(il_arena *arena, const il_model *model, const il_map *stream_versions);

#endif
