/* The record of which windows each write of a model reached. A revision links a version of the rows
 * to the one before, with the lateness that each probe found. The versions form trees, because
 * sandboxes branch and rollbacks go back. What is missing counts as untraced, so a revision need
 * not be stored with its write. Pure. */
#ifndef IL_PLAN_REVISIONS_H
#define IL_PLAN_REVISIONS_H

#include "plan/routes.h"

/* Adds a probe's finding to the object that becomes il_revision.changes. */
void il_revision_note(il_value *changes, const il_probe *probe, il_lateness found);

/* What lies between two versions of the route's model. `from` is NULL if it is not known. */
il_lateness il_revisions_between(il_arena *arena, const il_records *records, const il_route *route,
                                 const char *from, const char *to);

typedef struct il_compaction {
    IL_VEC(const il_revision *) stored, forgotten;
} il_compaction;

/* Joins and drops revisions, so that there are no more than the versions that something has or has
 * read. `records` stay as they are. */
il_compaction il_revisions_compact(il_arena *arena, const il_records *records);

#endif
