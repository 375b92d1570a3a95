/* JSON Schemas for editors, from the rows that the validator reads. */
#ifndef IL_PROJECT_SCHEMA_H
#define IL_PROJECT_SCHEMA_H

#include "base/value.h"

il_value *il_config_schema(il_arena *arena);
il_value *il_model_schema(il_arena *arena);

#endif
