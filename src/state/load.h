/* Reads builds, environments and their history from the state. */
#ifndef IL_STATE_LOAD_H
#define IL_STATE_LOAD_H

#include "plan/records.h"
#include "state/state.h"

il_status il_records_load(il_state *state, il_arena *arena, il_records **records, il_error *err);

/* Fills entry->definition, if it is not there yet. */
il_status il_definition_load(il_state *state, il_arena *arena, il_entry *entry, il_error *err);

/* An environment as it was. The models whose builds have since been dropped go to `dropped`. */
il_status il_generation_load(il_state *state, il_arena *arena, const il_records *records,
                             const char *name, int64_t number, il_environment **environment,
                             il_strings *dropped, il_error *err);

typedef struct il_generation {
    int64_t number, published_at;
    const char *command;
    int64_t restores; /* the generation that a rollback brought back, or 0 */
    int64_t models, changed;
} il_generation;

typedef IL_VEC(il_generation) il_generations;

/* The newest `limit`, newest first. */
il_status il_generations_load(il_state *state, il_arena *arena, const char *environment,
                              int64_t limit, il_generations *generations, il_error *err);

#endif
