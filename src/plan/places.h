/* Which databases and services outside the warehouse a model reads. The same SQL gives other rows
 * where an alias points elsewhere, so a build stands only for the places that it read. Pure. */
#ifndef IL_PLAN_PLACES_H
#define IL_PLAN_PLACES_H

#include "plan/plan.h"

/* {alias or connection: a digest of where it points}, also through the views and inlined models
 * that the step reads; NULL for none. Its upstreams are decided. */
const il_value *il_step_places(const il_plan *plan, const il_step *step);

/* Whether its places hold a database or a connection, and not only variables. */
bool il_step_reads_elsewhere(const il_step *step);

/* A place that pointed elsewhere for `build` than it does for the step, or NULL. */
const char *il_moved_place(il_arena *arena, const il_step *step, const il_build *build);

/* What a build stores. `settings_read` are the variables that its function asked for, with "" for
 * the environment's name. */
const char *il_places_record(il_arena *arena, const il_step *step, il_strings settings_read);
const char *il_place_moved_how(const char *place); /* for a message */

#endif
