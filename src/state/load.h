/* Reads builds, environments and their history from the state. */
#ifndef IL_STATE_LOAD_H
#define IL_STATE_LOAD_H

#include "plan/records.h"
#include "state/state.h"

il_status il_records_load(il_state *state, il_arena *arena, il_records **records, il_error *err);

#define IL_ENTRY_COLUMNS                                                                           \
    "environment, model, schema_name, table_name, fingerprint, own_digest, checks_digest,"         \
    " definition_digest, build_id"

/* From a row that starts with those columns. False if the entry's build is gone. */
bool il_entry_read(const il_records *records, const il_rows *rows, size_t row, il_entry *entry);

/* Fills entry->definition, if it is not there yet. */
il_status il_definition_load(il_state *state, il_arena *arena, il_entry *entry, il_error *err);

/* An environment as it was. The models whose builds have since been dropped go to `dropped`. */
il_status il_generation_load(il_state *state, il_arena *arena, const il_records *records,
                             const char *name, int64_t number, il_environment **environment,
                             il_strings *dropped, il_error *err);

#define IL_LATEST INT64_MAX /* as a generation's number */
/* Only the names and the digests of its entries, also of those whose builds are gone. */
il_status il_generation_definitions_load(il_state *state, il_arena *arena, const char *name,
                                         int64_t number, il_environment **environment,
                                         il_error *err);

typedef struct il_generation {
    int64_t number, published_at;
    const char *command;
    int64_t restores; /* the generation that a rollback brought back, or 0 */
    int64_t models, changed;
    bool is_deployment; /* it changed a definition, or began afresh; a rollback is none */
    bool is_classified; /* state format 1 did not record that, and state/history.h works it out */
    const char *user, *commit;
} il_generation;

typedef IL_VEC(il_generation) il_generations;

/* The newest `limit`, newest first. */
il_status il_generations_load(il_state *state, il_arena *arena, const char *environment,
                              int64_t limit, il_generations *generations, il_error *err);

/* When the environment's definitions last changed, by a deployment or a rollback; or 0. */
il_status il_last_deployment_load(il_state *state, il_arena *arena, const char *environment,
                                  int64_t *instant, il_error *err);

#endif
