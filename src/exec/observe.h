/* Looks at a model's own inputs: its source files and its streams. */
#ifndef IL_EXEC_OBSERVE_H
#define IL_EXEC_OBSERVE_H

#include "plan/records.h"
#include "project/project.h"

/* Maps each stream to a text that changes with its events: those that have reached the warehouse
 * if `flushed`, and otherwise all that have arrived. */
il_status il_observe_streams(il_arena *arena, const il_project *project, bool flushed,
                             il_map *versions, il_error *err);

/* Under this key the same map has the version of a source with `changed_by`. */
const char *il_source_key(il_arena *arena, const il_model *source);

/* A digest that changes when they do; "" for a model that has none. */
il_sources il_observe_sources(il_arena *arena, const char *root, const il_model *model,
                              const il_map *stream_versions);
/* {file: a digest that changes when it does}, for a path or a glob. */
il_value *il_observe_files(il_arena *arena, const char *root, const char *pattern);

#endif
