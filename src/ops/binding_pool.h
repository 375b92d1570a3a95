/* Takes the models of a validation in turn, or several at once where its engine can show one
 * connection's stand-ins to another. The findings are the same, and in the same order. */
#ifndef IL_OPS_BINDING_POOL_H
#define IL_OPS_BINDING_POOL_H

#include "ops/stand_ins.h"

/* Decides how the `wanted` models will be taken. Comes before any stand-in is made. */
void il_binding_pool_prepare(il_validation *work, const bool *wanted);
/* Calls `examine` for each wanted model, after it has ended for the model's upstreams. It may get
 * a validation of its own, which shares the stand-ins; it changes only that of its model. */
void il_binding_pool_run(il_validation *work, const bool *wanted,
                         void (*examine)(il_validation *, const il_model *));

#endif
