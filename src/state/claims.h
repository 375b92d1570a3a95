/* What keeps writers that share a project from each other's work. A writer goes by the name of the
 * environment that it has locked. It claims the storages that it reads, adopts or makes, and no
 * other drops those, or writes to one in place that it may adopt. A claim holds until its writer
 * has ended and left no intent open. On a state that is not shared, there are none. */
#ifndef IL_STATE_CLAIMS_H
#define IL_STATE_CLAIMS_H

#include "state/changes.h"

/* The name outlasts the state. */
void il_state_write_as(il_state *state, const char *writer);

void il_changes_claim(il_changes *changes, const il_state *state, il_ids storages);
/* In the writer's turn. Forgets the claims that no longer hold, and those of its own name. */
il_status il_claims_sweep(il_state *state, il_error *err);
/* Marks the storages that others have claimed. */
il_status il_claims_load(il_state *state, il_arena *arena, il_records *records, il_error *err);
/* Makes the next `count` ids after records->last_id this writer's alone. */
il_status il_ids_set_aside(il_state *state, il_records *records, int64_t count, il_error *err);

/* Notes that the ids after `before`, up to `last`, are now in use, and claims them. */
void il_changes_reserved(il_changes *changes, const il_state *state, int64_t before, int64_t last);

#endif
