#include "sql/dialect.h"

#include <assert.h>
#include <string.h>

#define ROW(name) &il_##name,
const il_dialect *const il_dialects[] = {IL_DIALECTS(ROW)};
#undef ROW

size_t il_dialect_index(const il_dialect *dialect) {
    size_t index = 0;
    while (index < IL_DIALECT_COUNT && il_dialects[index] != dialect) index++;
    assert(index < IL_DIALECT_COUNT);
    return index;
}

const il_dialect *il_dialect_find(const char *name) {
    for (size_t i = 0; i < IL_DIALECT_COUNT; i++)
        if (il_equal_nocase(il_dialects[i]->name, name)) return il_dialects[i];
    return NULL;
}

const char *il_folded(il_arena *arena, const il_dialect *dialect, const char *name) {
    if (!dialect->naming.folds) return name;
    char *folded = il_lower(arena, name);
    for (char *at = folded; dialect->naming.upper_case && *at; at++)
        if (*at >= 'a' && *at <= 'z') *at -= 'a' - 'A';
    return folded;
}

bool il_is_bare_name(const char *name) {
    static const char characters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
    return !name[strspn(name, characters)] && !strchr("0123456789", *name);
}

const char *il_own_name(il_arena *arena, const il_dialect *dialect, const char *name) {
    return dialect->naming.upper_case && il_is_bare_name(name) ? il_folded(arena, dialect, name)
                                                               : name;
}

char *il_table_label(il_arena *arena, const il_table *table) {
    il_strings parts = {0};
    if (table->catalog) IL_PUSH(arena, parts, table->catalog);
    if (table->schema) IL_PUSH(arena, parts, table->schema);
    IL_PUSH(arena, parts, table->name);
    return il_join(arena, parts, ".");
}
