#include "project/secrets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MASK "***"

/* Masking a shorter text wherever it occurs would garble output, and give it away. */
enum { SHORTEST_SECRET = 4, LONGEST_WORD = 10 };

bool il_sounds_secret(il_arena *arena, const char *name) {
    static const char *const parts[] = {"password",   "passwd", "passphrase", "secret",     "token",
                                        "credential", "apikey", "signature",  "accountkey", NULL};
    static const char *const words[] = {"pass",   "pwd", "pw",  "auth", "authorization",
                                        "cookie", "key", "sig", "pat",  NULL};
    static const char *const column_words[] = {"primary", "sort", "partition", "unique", NULL};
    /* TOKEN_TYPE and MAX_TOKENS only speak of one. */
    static const char *const aspects[] = {"column", "field",  "file", "length", "method",
                                          "mode",   "name",   "path", "schema", "table",
                                          "ttl",    "tokens", "type", "user",   NULL};
    const il_strings pieces = il_split(arena, name, "_-.");
    if (pieces.count > 1 && il_is_one_of(pieces.items[pieces.count - 1], aspects)) return false;
    for (const char *const *part = parts; *part; part++)
        if (strcasestr(name, *part)) return true;
    for (size_t i = 0; i < pieces.count; i++) {
        if (il_is_one_of(pieces.items[i], column_words)) return false;
        if (il_is_one_of(pieces.items[i], words)) return true;
    }
    return false;
}

/* Longer ones come first, so that a secret which holds another is masked whole. */
static void note(il_arena *arena, il_config *config, const char *secret) {
    static const char *const common[] = {"postgres", "interlace", "password", "secret", "test",
                                         "true",     "false",     "admin",    "main",   NULL};
    if (!*secret) return;
    bool is_common = strlen(secret) < SHORTEST_SECRET || il_is_one_of(secret, common);
    il_strings *list = is_common ? &config->common_passwords : &config->secret_texts;
    IL_PUSH(arena, *list, secret);
    for (size_t i = list->count - 1; i && strlen(list->items[i - 1]) < strlen(secret); i--) {
        list->items[i] = list->items[i - 1];
        list->items[i - 1] = secret;
    }
}

/* DEDUPE_KEY=order_id names a column, and API_KEY=order_id is still a key. */
static bool names_columns(il_arena *arena, const char *name, const char *value) {
    static const char *const locks[] = {"access",  "account",    "api",     "app",
                                        "client",  "encryption", "license", "master",
                                        "private", "service",    "signing", NULL};
    const il_strings pieces = il_split(arena, name, "_-.");
    for (size_t i = 0; i < pieces.count; i++)
        if (il_is_one_of(pieces.items[i], locks) ||
            (!il_equal_nocase(pieces.items[i], "key") && il_sounds_secret(arena, pieces.items[i])))
            return false;
    return pieces.count > 1 && !il_starts_with(value, "sk_") &&
           (!value[strspn(value, "abcdefghijklmnopqrstuvwxyz_, ")] ||
            !value[strspn(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_, ")]);
}

void il_secrets_note_named(il_arena *arena, il_config *config, const char *name,
                           const char *value) {
    if (!il_sounds_secret(arena, name) || names_columns(arena, name, value)) return;
    note(arena, config, value);
    const char *space = strchr(value, ' ');
    if (space && il_equal_nocase(name, "authorization")) note(arena, config, space + 1);
}

const char *il_percent_decoded(il_arena *arena, const char *text) {
    il_buf decoded = il_buf_new(arena);
    for (; *text; text++) {
        bool escaped = *text == '%' && isxdigit((uint8_t)text[1]) && isxdigit((uint8_t)text[2]);
        il_buf_putc(&decoded,
                    (char)(escaped ? strtol(il_strndup(arena, text + 1, 2), NULL, 16) : *text));
        if (escaped) text += 2;
    }
    return decoded.text;
}

static void note_url_password(il_arena *arena, il_config *config, const char *text) {
    const char *user = strstr(text, "://");
    if (!user) return;
    user += strlen("://");
    const char *colon = user + strcspn(user, ":/"), *host = strrchr(user, '@');
    if (*colon != ':' || !host || host < colon) return;
    const char *password = il_strndup(arena, colon + 1, (size_t)(host - colon - 1));
    if (il_equal(password, il_strndup(arena, user, (size_t)(colon - user)))) {
        IL_PUSH(arena, config->common_passwords, password);
        return;
    }
    note(arena, config, password);
    if (strchr(password, '%')) note(arena, config, il_percent_decoded(arena, password));
}

static size_t quoted_length(const char *text) {
    size_t length = 0;
    while (text[length] && text[length] != '\'')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length;
}

/* password=... in a connection string, ?token=... in a URL. */
static void note_parameters(il_arena *arena, il_config *config, const char *text) {
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        const char *name = equals, *value = equals + 1;
        while (name > text && (isalnum((uint8_t)name[-1]) || name[-1] == '_')) name--;
        if (!il_sounds_secret(arena, il_strndup(arena, name, (size_t)(equals - name)))) continue;
        bool quoted = *value == '\'';
        size_t length = quoted ? quoted_length(value + 1) : strcspn(value, " &;");
        note(arena, config, il_strndup(arena, value + quoted, length));
        equals += length;
    }
}

static void note_tree(il_arena *arena, il_config *config, const il_value *tree, bool in_secrets) {
    static const char *const open_options[] = {
        "type", "provider", "region",   "endpoint", "url_style", "use_ssl", "scope",
        "host", "port",     "database", "user",     "chain",     NULL};
    for (size_t i = 0; i < il_size(tree); i++) {
        const il_member *member = &tree->members.items[i];
        const char *text = member->value->text;
        if (il_equal(member->key, "streams")) continue; /* its keys are the names of fields */
        if (!text) {
            note_tree(arena, config, member->value, in_secrets || il_equal(member->key, "secrets"));
            continue;
        }
        note_url_password(arena, config, text);
        note_parameters(arena, config, text);
        if (in_secrets && !il_is_one_of(member->key, open_options)) note(arena, config, text);
    }
}

static void note_members(il_arena *arena, il_config *config, const il_value *object) {
    for (size_t i = 0; i < il_size(object); i++) {
        const il_member *member = &object->members.items[i];
        if (member->key && member->value->text)
            il_secrets_note_named(arena, config, member->key, member->value->text);
    }
}

void il_secrets_note_file(il_arena *arena, il_config *config, const il_value *file) {
    note_tree(arena, config, file, false);
    note_members(arena, config, il_get(file, "settings"));
    const il_value *engines = il_get(file, "engines"), *connections = il_get(file, "connections");
    const il_value *receivers = il_get(file, "notify");
    for (size_t i = 0; i < il_size(receivers); i++)
        if (il_get_string(il_at(receivers, i), "url")) /* it is its own key */
            note(arena, config, il_get_string(il_at(receivers, i), "url"));
    for (size_t i = 0; i < il_size(engines); i++)
        note_members(arena, config, il_get(il_at(engines, i), "settings"));
    for (size_t i = 0; i < il_size(connections); i++)
        note_members(arena, config, il_get(il_at(connections, i), "headers"));
}

void il_secrets_note_vars(il_arena *arena, il_config *config, il_value *vars) {
    for (size_t i = 0; i < il_size(vars); i++) {
        const char *value = il_get_string(il_at(vars, i), "value");
        if (!value || !il_equal(il_get_string(il_at(vars, i), "type"), "string")) continue;
        il_secrets_note_named(arena, config, vars->members.items[i].key, value);
        note_url_password(arena, config, value);
        note_parameters(arena, config, value);
        if (il_redact(arena, config, value) != value) il_put_bool(il_at(vars, i), "secret", true);
    }
}

static bool stands_as_password(const char *text, const char *found, size_t length) {
    static const char keyword[] = "password=";
    size_t before = (size_t)(found - text), keyword_length = sizeof keyword - 1;
    if (before && found[-1] == ':' && found[length] == '@') return true;
    if (before && found[-1] == '\'') before--;
    return before >= keyword_length && il_starts_with(text + before - keyword_length, keyword);
}

static bool is_in_word(char character) { return isalnum((uint8_t)character) || character == '_'; }

/* The password "order" is not what "orders" and "order_id" show. */
static bool is_part_of_word(const char *text, const char *found, size_t length) {
    return length <= LONGEST_WORD && strspn(found, "abcdefghijklmnopqrstuvwxyz") >= length &&
           ((found > text && is_in_word(found[-1])) || is_in_word(found[length]));
}

static const char *mask(il_arena *arena, const char *text, const char *secret, bool anywhere) {
    il_buf masked = il_buf_new(arena);
    const char *rest = text;
    size_t length = strlen(secret);
    for (const char *found = strstr(text, secret); found; found = strstr(found + length, secret)) {
        if (anywhere ? is_part_of_word(text, found, length)
                     : !stands_as_password(text, found, length))
            continue;
        il_buf_add(&masked, rest, (size_t)(found - rest));
        il_buf_puts(&masked, MASK);
        rest = found + length;
    }
    if (rest == text) return text;
    il_buf_puts(&masked, rest);
    return masked.text;
}

const char *il_redact(il_arena *arena, const il_config *config, const char *text) {
    if (!config || !text) return text;
    for (size_t i = 0; i < config->secret_texts.count; i++)
        text = mask(arena, text, config->secret_texts.items[i], true);
    for (size_t i = 0; i < config->common_passwords.count; i++)
        if (*config->common_passwords.items[i])
            text = mask(arena, text, config->common_passwords.items[i], false);
    return text;
}
