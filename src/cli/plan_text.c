#include "cli/plan_text.h"

#include <string.h>

#include "cli/grid.h"

enum { WIDEST_NAME = 40, MOST_DIFF_LINES = 40 };

static size_t count_action(const il_value *list, const char *action) {
    size_t count = 0;
    for (size_t i = 0; i < il_size(list); i++)
        count += il_equal(il_get_string(il_at(list, i), "action"), action);
    return count;
}

const char *il_plan_tally(il_arena *arena, const il_value *plan) {
    static const char *const actions[] = {"build", "update", "deliver", "reuse",
                                          "keep",  "check",  "inline",  "remove"};
    il_strings parts = {0};
    for (size_t i = 0; i < IL_COUNT(actions); i++) {
        size_t count = count_action(il_get(plan, "changes"), actions[i]) +
                       count_action(il_get(plan, "steps"), actions[i]);
        if (count)
            IL_PUSH(arena, parts,
                    il_format(arena, "%s to %s", il_show_count(arena, (int64_t)count), actions[i]));
    }
    return il_join(arena, parts, ", ");
}

const char *il_change_reason(il_arena *arena, const il_value *change) {
    il_strings parts = {0};
    const char *reason = il_get_string(change, "reason");
    int64_t left_behind = il_get_int(change, "rows_left_behind", 0);
    if (reason && *reason) IL_PUSH(arena, parts, reason);
    if (il_get_bool(change, "carries_history")) IL_PUSH(arena, parts, "history is carried over");
    if (left_behind > 0)
        IL_PUSH(arena, parts,
                il_format(arena, "%s of history would be left behind",
                          il_counted(arena, left_behind, "row")));
    return il_join(arena, parts, "; ");
}

static size_t widest(const il_value *list, const char *key, size_t so_far) {
    for (size_t i = 0; i < il_size(list); i++) {
        const char *text = il_get_string(il_at(list, i), key);
        size_t width = text ? il_text_width(text) : 0;
        if (width > so_far && width <= WIDEST_NAME) so_far = width;
    }
    return so_far;
}

static void print_padded(il_output *out, il_style style, const char *text, size_t width) {
    size_t used = text ? il_text_width(text) : 0;
    if (text) il_print(out, style, "%s", text);
    if (width) il_print_spaces(out, (used < width ? width - used : 0) + 2);
}

static void print_diff(il_arena *arena, il_output *out, const char *diff) {
    il_strings lines = il_split(arena, diff, "\n");
    for (size_t i = 0; i < lines.count && i < MOST_DIFF_LINES; i++) {
        char mark = lines.items[i][0];
        il_print_lines(out,
                       mark == '+'   ? IL_GREEN
                       : mark == '-' ? IL_RED
                                     : IL_DIM,
                       "      ", lines.items[i]);
    }
    if (lines.count > MOST_DIFF_LINES)
        il_print_lines(out, IL_DIM, "      ",
                       il_format(arena, "... and %zu more lines", lines.count - MOST_DIFF_LINES));
}

typedef struct widths {
    size_t name, action, category;
} widths;

static void print_change(il_arena *arena, il_output *out, const il_value *change, widths width) {
    const char *type = il_get_string(change, "change_type");
    const char *category = il_get_string(change, "category"), *diff = il_get_string(change, "diff");
    if (il_equal(type, "added"))
        il_print(out, IL_GREEN, "  + ");
    else if (il_equal(type, "removed"))
        il_print(out, IL_RED, "  - ");
    else
        il_print(out, type ? IL_YELLOW : IL_DIM, "  %s ", type ? "~" : "=");
    print_padded(out, IL_BOLD, il_get_string(change, "name"), width.name);
    print_padded(out, IL_PLAIN, il_get_string(change, "action"), width.action);
    if (width.category)
        print_padded(out, il_equal(category, "breaking") ? IL_RED : IL_GREEN, category,
                     width.category);
    il_print(out, il_get_int(change, "rows_left_behind", 0) > 0 ? IL_YELLOW : IL_DIM, "%s",
             il_change_reason(arena, change));
    il_print(out, IL_PLAIN, "\n");
    if (diff) print_diff(arena, out, diff);
}

static void print_note(il_output *out, const char *mark, const il_value *note, size_t width) {
    il_print(out, IL_YELLOW, "  %s ", mark);
    print_padded(out, IL_BOLD, il_get_string(note, "name"), width);
    il_print_lines(out, IL_DIM, "", il_get_string(note, "reason"));
}

static void print_unverified(il_arena *arena, il_output *out, const il_value *notes) {
    if (!il_size(notes)) return;
    il_print(
        out, IL_PLAIN,
        "\nNot known to be fresh (`interlace verify` compares them; `restate` redoes them):\n");
    int64_t inherited = 0;
    for (size_t i = 0, width = widest(notes, "name", 0); i < il_size(notes); i++) {
        if (il_get_bool(il_at(notes, i), "inherited"))
            inherited++;
        else
            print_note(out, "?", il_at(notes, i), width);
    }
    if (inherited)
        il_print(out, IL_DIM, "  and %s downstream\n", il_counted(arena, inherited, "model"));
}

static void print_notes(il_arena *arena, il_output *out, const il_value *plan) {
    const il_value *transfers = il_get(plan, "transfers"), *behind = il_get(plan, "behind");
    if (il_size(transfers)) il_print(out, IL_PLAIN, "\nTransfers between engines:\n");
    for (size_t i = 0; i < il_size(transfers); i++) {
        const il_value *transfer = il_at(transfers, i);
        il_print(out, IL_PLAIN, "  %s: %s -> %s\n", il_get_string(transfer, "model"),
                 il_get_string(transfer, "from"), il_get_string(transfer, "to"));
    }
    if (il_size(behind))
        il_print(out, IL_PLAIN, "\nBehind their inputs (`interlace run` refreshes them):\n");
    for (size_t i = 0, width = widest(behind, "name", 0); i < il_size(behind); i++)
        print_note(out, "!", il_at(behind, i), width);
    const il_value *missing = il_get(plan, "missing");
    if (il_size(missing))
        il_print(out, IL_PLAIN, "\nMissing windows (`interlace run` fills them):\n");
    for (size_t i = 0, width = widest(missing, "name", 0); i < il_size(missing); i++)
        print_note(out, "!", il_at(missing, i), width);
    print_unverified(arena, out, il_get(plan, "unverified"));
}

void il_print_plan(il_arena *arena, il_output *out, const il_value *plan) {
    const il_value *changes = il_get(plan, "changes"), *steps = il_get(plan, "steps");
    const char *environment = il_get_string(plan, "environment");
    if (!il_size(changes) && !il_size(steps)) {
        il_print(out, IL_GREEN, "No changes.");
        il_print(out, IL_PLAIN, " The definitions in %s match the project.\n", environment);
        print_notes(arena, out, plan);
        return;
    }
    const widths width = {widest(changes, "name", widest(steps, "name", 1)),
                          widest(changes, "action", widest(steps, "action", 1)),
                          widest(changes, "category", 0)};
    il_print(out, IL_BOLD, "Plan for %s", environment);
    il_print(out, IL_PLAIN, "\n\n");
    for (size_t i = 0; i < il_size(changes); i++)
        print_change(arena, out, il_at(changes, i), width);
    for (size_t i = 0; i < il_size(steps); i++) print_change(arena, out, il_at(steps, i), width);
    print_notes(arena, out, plan);
    il_print(out, IL_PLAIN, "\n%s.\n", il_plan_tally(arena, plan));
}
