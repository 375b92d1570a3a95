/* How each model's latest run went. */
#ifndef IL_STATE_OUTCOMES_H
#define IL_STATE_OUTCOMES_H

#include "base/map.h"
#include "state/state.h"

typedef struct il_model_outcome {
    const char *model, *status; /* ok, failed, or skipped if another's failure held it back */
    int64_t duration, rows;     /* those that it wrote */
    int64_t finished_at;        /* its run's end */
    int64_t succeeded_at;       /* the same of its latest that was ok; or 0 */
    int64_t run;
    const char *definition; /* the one that was tried, as ops/tried.h names it */
    bool deploys;           /* that was not the published one */
} il_model_outcome;

typedef IL_VEC(il_model_outcome) il_model_outcomes;

il_status il_outcomes_store(il_state *state, il_arena *arena, const char *environment,
                            il_model_outcomes outcomes, il_error *err);
/* Fills a map from the models' names to il_model_outcome. */
il_status il_outcomes_load(il_state *state, il_arena *arena, const char *environment,
                           il_map *outcomes, il_error *err);

#endif
