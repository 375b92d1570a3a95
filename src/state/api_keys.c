#include "state/api_keys.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/suggest.h"

enum { LONGEST_NAME = 64 };

static const char *const SCOPES[] = {"read", "write", "admin"}; /* by bit */

il_strings il_scope_names(il_arena *arena, unsigned scopes) {
    il_strings names = {0};
    for (size_t bit = 0; bit < IL_COUNT(SCOPES); bit++)
        if (scopes & 1U << bit) IL_PUSH(arena, names, SCOPES[bit]);
    return names;
}

il_status il_scopes_parse(il_arena *arena, il_strings names, unsigned *scopes, il_error *err) {
    names = il_split(arena, il_join(arena, names, ","), ", ");
    *scopes = names.count ? 0 : IL_SCOPE_READ;
    for (size_t i = 0; i < names.count; i++) {
        size_t bit = 0;
        while (bit < IL_COUNT(SCOPES) && !il_equal_nocase(names.items[i], SCOPES[bit])) bit++;
        if (bit == IL_COUNT(SCOPES)) {
            il_error_set(err, IL_EDATA, (il_location){0}, "unknown scope \"%s\"", names.items[i]);
            return il_hint(err, "the scopes are read, write and admin");
        }
        *scopes |= 1U << bit;
    }
    return IL_OK;
}

const char *il_api_key_digest(il_arena *arena, const char *token) {
    il_hash hash = il_hash_new();
    il_hash_bytes(&hash, token, strlen(token));
    return il_hash_finish_full(&hash, arena);
}

il_value *il_api_key_to_value(il_arena *arena, const il_api_key *key) {
    il_value *value = il_object(arena);
    il_put_string(value, "name", key->name);
    il_put(value, "scopes", il_string_list(arena, il_scope_names(arena, key->scopes)));
    il_put_string(value, "created_at", il_time_format(arena, key->created_at));
    return value;
}

il_status il_api_keys_load(il_state *state, il_arena *arena, il_api_keys *keys, il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err,
                          "SELECT name, digest, scopes, created_at FROM api_keys ORDER BY name"));
    *keys = (il_api_keys){0};
    for (size_t i = 0; i < rows.count; i++)
        IL_PUSH(arena, *keys,
                {il_cell(&rows, i, 0), il_cell(&rows, i, 1), (unsigned)il_cell_int(&rows, i, 2),
                 il_cell_int(&rows, i, 3)});
    return IL_OK;
}

/* A name has to stand in a URL's path. */
static bool is_valid_name(const char *name) {
    size_t length = strlen(name);
    return length && length <= LONGEST_NAME && name[0] != '.' &&
           strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.@ ") ==
               length;
}

static il_status insert_key(il_state *state, il_arena *arena, const il_api_key *key,
                            il_error *err) {
    il_rows rows;
    IL_TRY(il_state_query(state, arena, &rows, err, "SELECT 1 FROM api_keys WHERE name = %L",
                          key->name));
    if (!rows.count)
        return il_state_execute(state, err, "INSERT INTO api_keys VALUES (%L, %L, %d, %D)",
                                key->name, key->digest, (int)key->scopes, key->created_at);
    il_error_set(err, IL_EREFUSED, (il_location){0}, "there is already a key named \"%s\"",
                 key->name);
    return il_hint(err, "choose another name, or revoke that key first");
}

il_status il_api_key_create(il_state *state, il_arena *arena, il_api_key *key, const char **token,
                            il_error *err) {
    if (!is_valid_name(key->name)) {
        il_error_set(err, IL_EDATA, (il_location){0}, "\"%.80s\" cannot name a key", key->name);
        return il_hint(err, "use up to %d letters, digits, spaces and _ - . @", LONGEST_NAME);
    }
    *token = il_format(arena, "ilk_%s%s%s", il_random_token(arena), il_random_token(arena),
                       il_random_token(arena));
    key->digest = il_api_key_digest(arena, *token);
    key->created_at = il_now();
    IL_TRY(il_state_begin(state, IL_READ_WRITE, err));
    return il_state_end(state, insert_key(state, arena, key, err), err);
}

il_status il_api_key_revoke(il_state *state, il_arena *arena, const char *name, il_error *err) {
    il_api_keys keys;
    IL_TRY(il_api_keys_load(state, arena, &keys, err));
    il_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < keys.count; i++) {
        if (il_equal(keys.items[i].name, name))
            return il_state_execute(state, err, "DELETE FROM api_keys WHERE name = %L", name);
        il_suggest(&suggestion, keys.items[i].name);
    }
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "there is no key named \"%s\"", name);
    return il_hint_suggestion(err, &suggestion);
}
