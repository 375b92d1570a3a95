#include "exec/column_types.h"

#include "base/suggest.h"

enum { COLUMNS_LISTED = 20 };

const il_column *il_column_find(il_columns columns, const char *name) {
    const il_column *found = NULL;
    for (size_t i = 0; i < columns.count; i++) {
        if (!il_equal_nocase(columns.items[i].name, name)) continue;
        if (il_equal(columns.items[i].name, name)) return &columns.items[i];
        if (!found) found = &columns.items[i];
    }
    return found;
}

il_status il_hint_columns(il_error *err, il_columns columns, const char *typed) {
    il_suggestion suggestion = {.typed = typed};
    il_strings names = {0};
    for (size_t i = 0; i < columns.count; i++) {
        il_suggest(&suggestion, columns.items[i].name);
        if (i <= COLUMNS_LISTED)
            IL_PUSH(err->arena, names, i < COLUMNS_LISTED ? columns.items[i].name : "...");
    }
    if (suggestion.best) return il_hint_suggestion(err, &suggestion);
    return il_hint(err, "its columns are %s", il_join(err->arena, names, ", "));
}
