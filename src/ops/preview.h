/* Reads models as their files now have them, and builds nothing. What the plan would leave as it is
 * comes from its table, changed SQL is inlined, and the rest is evaluated into temporary tables. */
#ifndef IL_OPS_PREVIEW_H
#define IL_OPS_PREVIEW_H

#include "ops/call.h"
#include "plan/plan.h"

typedef struct il_preview il_preview;

/* The call has its engines. */
il_preview *il_preview_open(il_call *call, const il_plan *plan);
void il_preview_close(il_preview *preview);

/* A query for what the model's own code gives, and the preview's connection on which it runs. */
il_status il_preview_model(il_preview *preview, const il_model *model, il_connection **connection,
                           const il_sql **query, il_error *err);

#endif
