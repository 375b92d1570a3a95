/* How an environment sees the project's models, for operations that read and do not build. */
#ifndef IL_OPS_DEPLOYED_H
#define IL_OPS_DEPLOYED_H

#include "exec/published.h"
#include "ops/call.h"

static inline il_compiler il_published_compiler(il_call *call, const il_environment *environment,
                                                const il_engine_config *engine) {
    return il_compiler_as_published((il_compiler){call->arena, engine, call->host}, call->records,
                                    environment);
}

#endif
