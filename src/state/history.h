/* An environment's past: its generations, and the entries that they had. */
#ifndef IL_STATE_HISTORY_H
#define IL_STATE_HISTORY_H

#include "plan/retention.h"
#include "state/load.h"

#define IL_STILL_PUBLISHED INT64_MAX

/* An entry, with the generations [since, until) that had it. */
typedef struct il_tenure {
    il_entry entry;
    int64_t since, until;
    bool build_is_gone;
    bool is_view; /* if its build is gone, this is known only of a kept one */
    bool kept;    /* a deployment or a rollback ended it, so its table stays until gc */
} il_tenure;

typedef struct il_history {
    const il_environment *current;
    il_generations generations; /* all that are remembered, newest first */
    IL_VEC(il_tenure) spans;    /* by model, oldest first */
} il_history;

il_status il_history_load(il_state *state, il_arena *arena, const il_records *records,
                          const il_environment *current, il_history *history, il_error *err);
/* Adds the spans of the generations from `oldest` on, of each deployment and the generation before
 * it, and all that are kept. */
il_status il_history_load_spans(il_state *state, il_arena *arena, const il_records *records,
                                int64_t oldest, il_history *history, il_error *err);

/* The storages of the kept spans. For the writer, which here also stores what an earlier release
 * did not record about its generations. */
il_status il_kept_storages_load(il_state *state, il_arena *arena, const il_records *records,
                                const il_environment *current, il_storages *kept, il_error *err);

#endif
