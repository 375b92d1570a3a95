/* Where an address points. Secrets are left out by where they stand, as a password may also be the
 * name of its database. */
#include <ctype.h>
#include <string.h>

#include "base/hash.h"
#include "project/secrets.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

static const char *without_password(il_arena *arena, const char *address) {
    const char *user = strstr(address, "://");
    if (!user) return address;
    user += strlen("://");
    const char *colon = user + strcspn(user, ":/?");
    if (*colon != ':') return address;
    const char *host = il_find_last(colon, '@', strcspn(colon, "/?"));
    const bool is_port = strchr("/?,", colon[1 + strspn(colon + 1, "0123456789")]);
    if (!host && !is_port) host = strchr(colon, '@'); /* the password has a slash */
    return host ? il_format(arena, "%.*s%s", (int)(colon - address), address, host) : address;
}

static bool starts_parameter(const char *text) {
    const size_t length = strspn(text, NAME_CHARACTERS);
    return length && text[length] == '=';
}

static const char *end_of_value(const char *at) {
    if (*at == '\'') {
        for (at++; *at && *at != '\''; at++) at += *at == '\\' && at[1];
        return at + (*at == '\'');
    }
    while (*at && !isspace((uint8_t)*at) && !(strchr("&;", *at) && starts_parameter(at + 1))) at++;
    return at;
}

/* password=... in a connection string, ?token=... in a URL. */
static const char *without_secret_parameters(il_arena *arena, const char *at) {
    il_buf kept = il_buf_new(arena);
    while (*at) {
        const size_t length = strspn(at, NAME_CHARACTERS), gap = strspn(at + length, " ");
        const char *equals = at + length + gap;
        il_buf_add(&kept, at, length ? length : 1);
        if (length && *equals == '=' && il_sounds_secret(arena, il_strndup(arena, at, length)))
            at = end_of_value(equals + 1 + (gap ? strspn(equals + 1, " ") : 0));
        else
            at += length ? length : 1;
    }
    return kept.text;
}

static const char *plain_address(il_arena *arena, const il_config *config, const char *address) {
    if (!address) return NULL;
    address = without_secret_parameters(arena, without_password(arena, address));
    /* Only a web address can have a token anywhere, as in /bot${TOKEN}/. */
    return il_starts_with(address, "http") ? il_redact(arena, config, address) : address;
}

static void hash_headers(il_hash *hash, il_arena *arena, const il_config *config,
                         const il_value *headers) {
    il_strings lines = {0};
    for (size_t i = 0; i < il_size(headers); i++) {
        const char *name = il_lower(arena, headers->members.items[i].key);
        const char *value = il_redact(arena, config, il_text(il_at(headers, i)));
        if (value && !il_sounds_secret(arena, name))
            IL_PUSH(arena, lines, il_format(arena, "%s: %s", name, value));
    }
    il_strings_sort(lines);
    for (size_t i = 0; i < lines.count; i++) il_hash_field(hash, lines.items[i]);
}

const char *il_place_digest(il_arena *arena, const il_config *config, const il_value *place) {
    il_arena *scratch = il_arena_new();
    il_hash hash = il_hash_new();
    il_hash_field(&hash, plain_address(scratch, config, il_text(place)));
    il_hash_field(&hash, plain_address(scratch, config, il_get_string(place, "dsn")));
    il_hash_field(&hash, plain_address(scratch, config, il_get_string(place, "base_url")));
    hash_headers(&hash, scratch, config, il_get(place, "headers"));
    il_arena_free(scratch);
    return il_hash_finish(&hash, arena);
}
