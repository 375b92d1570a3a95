#include "sql/dialect.h"

#include <assert.h>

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

char *il_table_label(il_arena *arena, const il_table *table) {
    il_strings parts = {0};
    if (table->catalog) IL_PUSH(arena, parts, table->catalog);
    if (table->schema) IL_PUSH(arena, parts, table->schema);
    IL_PUSH(arena, parts, table->name);
    return il_join(arena, parts, ".");
}
