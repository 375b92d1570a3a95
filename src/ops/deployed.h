/* How an environment sees the project's models, for operations that read and do not build. */
#ifndef IL_OPS_DEPLOYED_H
#define IL_OPS_DEPLOYED_H

#include "ops/call.h"
#include "project/compile.h"

/* A compiler under which each model is what the environment has published: its build, its
 * delivery's target or its query. A model that is not published there is an error. */
il_compiler il_published_compiler(il_call *call, const il_environment *environment,
                                  const il_engine_config *engine);

#endif
