/* Bearer keys for the HTTP API. Only a key's digest is stored. */
#ifndef IL_STATE_API_KEYS_H
#define IL_STATE_API_KEYS_H

#include "state/state.h"

/* Bits. Admin allows everything; write does not allow reading, so a producer's key shows nothing.
 */
enum { IL_SCOPE_READ = 1, IL_SCOPE_WRITE = 2, IL_SCOPE_ADMIN = 4 };

typedef struct il_api_key {
    const char *name, *digest;
    unsigned scopes;
    int64_t created_at;
} il_api_key;

typedef IL_VEC(il_api_key) il_api_keys;

static inline bool il_scopes_allow(unsigned held, unsigned needed) {
    return held & (needed | IL_SCOPE_ADMIN);
}

il_strings il_scope_names(il_arena *arena, unsigned scopes);
il_status il_scopes_parse(il_arena *arena, il_strings names, unsigned *scopes, il_error *err);

const char *il_api_key_digest(il_arena *arena, const char *token);
/* {name, scopes, created_at} */
il_value *il_api_key_to_value(il_arena *arena, const il_api_key *key);

il_status il_api_keys_load(il_state *state, il_arena *arena, il_api_keys *keys, il_error *err);
/* Takes the key's name and scopes, and fills in the rest. */
il_status il_api_key_create(il_state *state, il_arena *arena, il_api_key *key, const char **token,
                            il_error *err);
il_status il_api_key_revoke(il_state *state, il_arena *arena, const char *name, il_error *err);

#endif
