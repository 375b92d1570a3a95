/* Which of the validator's keys a place in half-typed YAML belongs to. */
#ifndef IL_EDITOR_KEY_PATH_H
#define IL_EDITOR_KEY_PATH_H

#include "project/keys.h"

typedef struct il_key_place {
    bool is_in_yaml;
    const il_key *holder; /* whose value this is, or whose keys; NULL if it is not known */
    const char *name;     /* of the holder, as written */
    bool takes_key;
} il_key_place;

/* In interlace.yaml, the YAML beside a model, or a header. */
il_key_place il_key_place_at(il_arena *arena, const char *file, const char *text, size_t offset);
/* The keys that a holder takes, or NULL. */
const il_key *il_keys_within(il_arena *arena, const il_key *holder);
/* Where the query starts, in a SQL file whose header may not be valid. */
size_t il_header_end(const char *text);

#endif
