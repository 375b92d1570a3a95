/* Definitions as values, for the operations that list them. */
#ifndef IL_OPS_DESCRIBE_H
#define IL_OPS_DESCRIBE_H

#include "project/model.h"

il_value *il_model_names(il_arena *arena, il_models models);
/* Its query or function. NULL for a seed, whose query is not its author's. */
const char *il_model_source(il_arena *arena, const il_model *model);
/* {model, name, type, severity, columns, file, line, detail: what it asserts} */
il_value *il_describe_check(il_arena *arena, const il_model *model, const il_check *check);

const char *il_model_output(const il_model *model); /* its `materialise`, or "source" */
il_value *il_describe_model(il_arena *arena, const il_model *model);
/* The same, with its source, its readers and the rest of its configuration. */
il_value *il_describe_model_in_full(il_arena *arena, const il_model *model);

#endif
