#include "project/sealing.h"

#include <string.h>

#include "base/hash.h"
#include "project/vars.h"

#define SEAL "'interlace:secret:"

static void replace_in(il_value *value, const char *from, const char *to) {
    for (size_t i = 0; i < il_size(value); i++) replace_in(il_at(value, i), from, to);
    if (value->kind != IL_STRING || !strstr(value->text, from)) return;
    il_buf text = il_buf_new(value->arena);
    const char *rest = value->text;
    for (const char *found; (found = strstr(rest, from)); rest = found + strlen(from))
        il_buf_printf(&text, "%.*s%s", (int)(found - rest), rest, to);
    il_buf_puts(&text, rest);
    value->text = text.text;
}

static void exchange(const il_config *config, il_value *stored, bool sealing) {
    il_arena *arena = stored->arena;
    for (size_t i = 0; i < il_size(config->vars); i++) {
        const il_member *var = &config->vars->members.items[i];
        for (size_t j = 0; il_get(var->value, "secret") && j < IL_DIALECT_COUNT; j++) {
            const char *literal = il_var_literal(arena, il_dialects[j], var->value, IL_AS_VALUE);
            /* The digest tells whether the variable still has this value. */
            const char *seal = il_format(arena, SEAL "%.6s:%.*s'", il_digest(arena, literal),
                                         (int)strcspn(var->key, "'\\"), var->key);
            replace_in(stored, sealing ? literal : seal, sealing ? seal : literal);
        }
    }
}

void il_seal(const il_config *config, il_value *stored) { exchange(config, stored, true); }

void il_unseal(const il_config *config, il_value *stored) { exchange(config, stored, false); }

const char *il_hide_seals(il_arena *arena, const char *text) {
    il_buf shown = il_buf_new(arena);
    for (const char *seal; (seal = strstr(text, SEAL));) {
        il_buf_printf(&shown, "%.*s'***", (int)(seal - text), text);
        text = seal + 1 + strcspn(seal + 1, "'");
    }
    il_buf_puts(&shown, text);
    return shown.text;
}

il_status il_require_unsealed(const char *text, il_error *err) {
    const char *seal = strstr(text, SEAL);
    const char *colon = seal ? strchr(seal + strlen(SEAL), ':') : NULL;
    if (!colon) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "it was published with another value of the secret variable \"%.*s\"",
                 (int)strcspn(colon + 1, "'"), colon + 1);
    return il_hint(err, "give the variable that value again, or run `interlace apply`");
}
