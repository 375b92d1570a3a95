/* The intent journal. Before a commit in an engine, the state changes that go with it are set aside
 * under a token; the commit writes that token as its marker; then the intent is settled. After a
 * crash, the marker says which way. */
#ifndef IL_STATE_INTENT_H
#define IL_STATE_INTENT_H

#include "state/changes.h"

typedef struct il_commit_place {
    const char *engine;
    const char *catalog; /* an attach alias, or NULL; without transactions, an append's table */
} il_commit_place;

typedef struct il_intent {
    const char *token;
    IL_VEC(il_commit_place) places;
    const char *environment; /* whose views it moves, or NULL */
    const char *writer;      /* of one that was loaded; see state/claims.h */
} il_intent;

typedef IL_VEC(il_intent) il_intents;

il_status il_intent_open(il_state *state, const il_intent *intent, const il_changes *changes,
                         il_error *err);
/* Stores the changes if the engine committed, and forgets the intent. */
il_status il_intent_settle(il_state *state, const char *token, bool committed, il_error *err);
/* Stores the changes, once, and leaves the intent open for work that remains. */
il_status il_intent_replay(il_state *state, const char *token, il_error *err);
/* Those that a crash left open, and not those of writers that are still at work. */
il_status il_intents_load(il_state *state, il_arena *arena, il_intents *intents, il_error *err);

#endif
