/* Has the engines bind each model against empty temporary tables that stand for its upstreams. */
#ifndef IL_OPS_BINDING_H
#define IL_OPS_BINDING_H

#include "ops/stand_ins.h"

/* The call has its project, its records and its engines. */
il_validation il_validation_open(il_call *call, il_environment *environment, il_error *errors);
/* `wanted` is by model index, and gains what those models read. */
void il_bind_models(il_validation *work, bool *wanted);
void il_validation_close(il_validation *work);

#endif
