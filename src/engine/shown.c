/* Recognises the definition of a published view, as an engine prints it back. */
#include <string.h>

#include "engine/backend.h"
#include "plan/names.h"

static bool take(const char **at, const char *text) {
    if (!il_starts_with(*at, text)) return false;
    *at += strlen(text);
    return true;
}

static const char *take_identifier(il_arena *arena, char quote, const char **at) {
    if (**at != quote) {
        size_t length = strcspn(*at, " .;(),\n");
        *at += length;
        return il_strndup(arena, *at - length, length);
    }
    il_buf name = il_buf_new(arena);
    for (++*at; **at; ++*at) {
        if (**at == quote) {
            ++*at;
            if (**at != quote) break;
        }
        il_buf_putc(&name, **at);
    }
    return name.text;
}

static il_strings take_name(il_arena *arena, char quote, const char **at) {
    il_strings parts = {0};
    do IL_PUSH(arena, parts, take_identifier(arena, quote, at));
    while (take(at, "."));
    return parts;
}

il_table il_shown_table(il_arena *arena, const il_dialect *dialect, const char *definition) {
    const char *at = definition;
    if (take(&at, "CREATE VIEW ") || take(&at, "CREATE OR REPLACE VIEW ")) {
        take_name(arena, dialect->identifier_quote, &at);
        take(&at, " AS ");
    }
    if (!take(&at, "SELECT * FROM ")) return (il_table){0};
    il_strings parts = take_name(arena, dialect->identifier_quote, &at);
    if (parts.count != 2 || at[strspn(at, ";\n")] ||
        !il_starts_with(parts.items[0], IL_OWN_SCHEMA_PREFIX))
        return (il_table){0};
    return (il_table){.schema = parts.items[0], .name = parts.items[1]};
}
