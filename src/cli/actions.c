#include "cli/actions.h"

#include "cli/grid.h"

const il_action_words *il_action_words_for(const char *action) {
    static const il_action_words other = {NULL, "running", "done"};
    static const il_action_words known[] = {
        {"build", "building", "built"},         {"update", "updating", "updated"},
        {"reuse", "reusing", "reused"},         {"keep", "keeping", "kept"},
        {"deliver", "delivering", "delivered"}, {"check", "checking", "checked"},
        {"inline", "inlining", "inlined"},      {"remove", "removing", "removed"},
        {"nothing", "running", "unchanged"},
    };
    for (size_t i = 0; i < IL_COUNT(known); i++)
        if (il_equal(action, known[i].action)) return &known[i];
    return &other;
}

const char *il_show_row_changes(il_arena *arena, const char *action, const il_value *rows) {
    static const char *const kinds[] = {"inserted", "updated", "deleted"};
    if (!il_size(rows)) return "";
    il_strings parts = {0};
    for (size_t i = 0; i < IL_COUNT(kinds); i++) {
        int64_t count = il_get_int(rows, kinds[i], 0);
        if (count > 0)
            IL_PUSH(arena, parts, il_format(arena, "%s %s", il_show_count(arena, count), kinds[i]));
    }
    int64_t inserted = il_get_int(rows, "inserted", 0);
    if (il_equal(action, "build") && inserted >= 0 && parts.count == (inserted > 0))
        return il_counted(arena, inserted, "row");
    if (!parts.count) return il_equal(action, "update") ? "no rows changed" : "";
    return il_join(arena, parts, ", ");
}
