/* The names of what Interlace makes in an engine. */
#ifndef IL_PLAN_NAMES_H
#define IL_PLAN_NAMES_H

#include "base/error.h"
#include "project/config.h"
#include "sql/dialect.h"

#define IL_OWN_SCHEMA_PREFIX "interlace__"

/* interlace__<schema>.<name>__<fingerprint>, with _<attempt> from the second on. */
il_table il_build_name(il_arena *arena, const il_dialect *dialect, const char *schema,
                       const char *name, const char *fingerprint, int64_t attempt);
/* <schema>.<name> in production, <environment>__<schema>.<name> elsewhere. */
il_table il_view_name(il_arena *arena, const il_dialect *dialect, const char *environment,
                      const char *schema, const char *name);

/* Lower-cases `typed`, or fails if it could not be part of a schema's name. */
il_status il_environment_name(il_arena *arena, const char *typed, const char **name, il_error *err);

/* Where `engine` keeps a build or a view of that name. */
il_table il_placed_name(il_arena *arena, const il_engine_config *engine, il_table table);

#endif
