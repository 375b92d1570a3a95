/* A CSV file as a model. Its shape and types are settled here, where a doubt can be placed and
 * refused; DuckDB's reader then loads a clean copy, about which it has nothing to guess. */
#ifndef IL_PROJECT_SEED_H
#define IL_PROJECT_SEED_H

#include "project/loading.h"

/* The definition has its keys. */
void il_read_seed(il_loading *loading, il_definition *definition);

/* Writes that copy unless it is there. Fails if the seed's file has changed since it was read. */
il_status il_seed_write_copy(const char *root, const il_definition *definition, il_error *err);
/* Those written up to this instant. One that is needed later is written again. */
void il_seed_remove_copies(il_arena *arena, const il_config *config, int64_t before);

#endif
