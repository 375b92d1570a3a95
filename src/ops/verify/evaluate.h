/* Evaluates published models from nothing, over their published upstreams, into scratch tables. */
#ifndef IL_OPS_VERIFY_EVALUATE_H
#define IL_OPS_VERIFY_EVALUATE_H

#include "ops/call.h"
#include "plan/plan.h"

typedef struct il_evaluator {
    il_call *call;
    const il_plan *plan;         /* one that leaves every model as it is published */
    il_connection **connections; /* by engine index */
    il_map *copies;              /* likewise: by model name, its rows from another engine */
} il_evaluator;

/* The call has its engines. */
il_evaluator il_evaluator_open(il_call *call, const il_plan *plan);
/* All of its scratch tables go. */
void il_evaluator_close(il_evaluator *evaluator);

il_status il_evaluator_connect(il_evaluator *evaluator, const il_engine_config *engine,
                               il_connection **connection, il_error *err);

/* Fills `table` with the model's own columns, and none that its strategy adds. An incremental model
 * leaves out the rows before `start`. Fails with IL_EREFUSED if it cannot get at an input. */
il_status il_evaluate(il_evaluator *evaluator, il_arena *arena, const il_step *step, int64_t start,
                      const il_table *table, il_error *err);

#endif
