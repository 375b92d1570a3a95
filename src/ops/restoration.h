/* What an environment would have if it returned to an earlier generation. Pure.
 *
 * Refreshes trim the tables that they replace, so a generation's own builds may be gone. A model
 * that the next deployment left as it was then has the newest table of that definition instead. */
#ifndef IL_OPS_RESTORATION_H
#define IL_OPS_RESTORATION_H

#include "state/history.h"

typedef struct il_restoration {
    il_environment *earlier; /* the generation's own definitions, on the builds that are left */
    il_environment *after;   /* shares the entries that stay with the current environment */
    il_strings gone;         /* the models that have no build to return to */
    il_strings newer;        /* those that have a table of a later generation */
    il_map stale_views;      /* entries, by model, whose views are gone or stand on other tables */
} il_restoration;

/* `history` has the generation's spans. */
il_restoration il_restore(il_arena *arena, const il_records *records, const il_history *history,
                          const il_generation *generation);

/* The generation just before the first deployment or rollback after `generation`, or NULL. */
const il_generation *il_last_of_its_definitions(const il_history *history,
                                                const il_generation *generation);

#endif
