/* A batch of changes to the state, which is stored whole or not at all: at once, or through an
 * intent (state/intent.h) when it goes with a commit in an engine. */
#ifndef IL_STATE_CHANGES_H
#define IL_STATE_CHANGES_H

#include "plan/records.h"
#include "state/state.h"

/* The command of a run that only refreshes published definitions. */
#define IL_REFRESH_COMMAND "refresh"

/* Start as {.arena = arena}. */
typedef struct il_changes {
    il_arena *arena;
    IL_VEC(il_sql *) statements;
    const char *open_insert; /* the head of the last statement, while more rows may join it */
} il_changes;

il_sql *il_changes_statement(il_changes *changes, const char *format, ...);

/* Production's stays production's, whoever else still takes it for another's. */
void il_changes_owner(il_changes *changes, const il_storage *storage);
/* These two are for a table that its owner may have written to meanwhile. The first records checks
 * only if it has not, and the second marks a new build of it if it has. */
void il_changes_checked(il_changes *changes, const il_build *build);
void il_changes_overwritten_since(il_changes *changes, const il_build *build);

/* These three add the record or replace it. A storage keeps its owner. */
void il_changes_storage(il_changes *changes, const il_storage *storage);
void il_changes_build(il_changes *changes, const il_build *build);
void il_changes_revision(il_changes *changes, const il_revision *revision);
void il_changes_forget_revision(il_changes *changes, const il_revision *revision);
/* After a write through `build`, the other builds of its table no longer describe the rows. */
void il_changes_overwrite_others(il_changes *changes, const il_build *build);
void il_changes_forget_storage(il_changes *changes, const il_storage *storage); /* and its builds */
void il_changes_definition(il_changes *changes, const il_entry *entry);

/* Who had something done, and from which git commit. Either may be NULL. */
typedef struct il_author {
    const char *user, *commit;
} il_author;

/* The generation after `before`. An entry is unchanged if both hold the same pointer. */
void il_changes_generation(il_changes *changes, const il_environment *before,
                           const il_environment *after, const char *command, int64_t restores,
                           bool starts_afresh, il_author author);
/* See ops/hold.h. */
void il_changes_hold(il_changes *changes, const char *environment, const char *cause,
                     const char *digest);
void il_changes_forget_environment(il_changes *changes, const il_environment *environment);
void il_changes_forget_history(il_changes *changes); /* all but the storages and builds */

/* Inside the caller's transaction, or in one of its own. */
il_status il_changes_run(il_state *state, const il_changes *changes, il_error *err);
il_status il_changes_commit(il_state *state, const il_changes *changes, il_error *err);

#endif
