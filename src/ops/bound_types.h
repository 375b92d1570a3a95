/* The types that models have, found by binding them in a scratch engine without any rows. */
#ifndef IL_OPS_BOUND_TYPES_H
#define IL_OPS_BOUND_TYPES_H

#include "exec/rehearsal.h"

/* From each name among `wanted` (by model index) to its il_columns. It leaves out a model that
 * reads what the scratch engine lacks: a server, or a Python model without a typed contract. */
il_map il_bound_types(const il_rehearsal *scratch, il_models models, const bool *wanted);

#endif
