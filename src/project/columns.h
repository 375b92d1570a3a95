/* Column lineage from model to model. Pure. */
#ifndef IL_PROJECT_COLUMNS_H
#define IL_PROJECT_COLUMNS_H

#include "project/model.h"
#include "sql/lineage.h"

/* Whether it is SQL in a dialect that the parser knows. */
bool il_model_is_traceable(const il_model *model);

/* `tables` maps each upstream's name to its il_rowset. With digests, that of the rows also covers
 * the model's settings, and the upstreams that its query does not name. */
il_lineage il_model_lineage(il_arena *arena, const il_model *model, const il_map *tables,
                            bool digests);

/* The model as its readers see it: `output` and what its strategy adds, each column its own origin.
 * It borrows nothing from `output`. Unless `salt` is NULL, it goes into the digest of whatever is
 * unstable. */
il_rowset *il_model_table(il_arena *arena, const il_model *model, const il_rowset *output,
                          const char *salt);

#endif
