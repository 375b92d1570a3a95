#include <string.h>

#include "cli/markdown.h"
#include "cli/plan_text.h"

static void print_table_rows(il_arena *arena, il_output *out, const il_value *list) {
    for (size_t i = 0; i < il_size(list); i++) {
        const il_value *change = il_at(list, i);
        const char *type = il_get_string(change, "change_type");
        const char *category = il_get_string(change, "category");
        const char *emphasis = il_equal(category, "breaking") ? "**" : "";
        il_print(out, IL_PLAIN, "| %s | %s | %s%s%s | %s | %s |\n",
                 il_markdown_text(arena, il_get_string(change, "name")), type ? type : "unchanged",
                 emphasis, category ? category : "", emphasis, il_get_string(change, "action"),
                 il_markdown_text(arena, il_change_reason(arena, change)));
    }
}

static void print_diffs(il_arena *arena, il_output *out, const il_value *changes) {
    for (size_t i = 0; i < il_size(changes); i++) {
        const char *diff = il_get_string(il_at(changes, i), "diff");
        if (!diff) continue;
        const char *fence = il_markdown_fence(arena, diff);
        il_print(out, IL_PLAIN, "\n#### %s\n\n%sdiff\n",
                 il_markdown_text(arena, il_get_string(il_at(changes, i), "name")), fence);
        il_print_lines(out, IL_PLAIN, "", diff);
        il_print(out, IL_PLAIN, "%s\n", fence);
    }
}

static void print_reasons(il_arena *arena, il_output *out, const char *title,
                          const il_value *notes) {
    if (il_size(notes)) il_print(out, IL_PLAIN, "\n%s:\n\n", title);
    for (size_t i = 0; i < il_size(notes); i++)
        il_print(out, IL_PLAIN, "- %s: %s\n",
                 il_markdown_text(arena, il_get_string(il_at(notes, i), "name")),
                 il_markdown_text(arena, il_get_string(il_at(notes, i), "reason")));
}

static void print_notes(il_arena *arena, il_output *out, const il_value *plan) {
    const il_value *transfers = il_get(plan, "transfers");
    if (il_size(transfers)) il_print(out, IL_PLAIN, "\nTransfers between engines:\n\n");
    for (size_t i = 0; i < il_size(transfers); i++) {
        const il_value *transfer = il_at(transfers, i);
        il_print(out, IL_PLAIN, "- %s: from %s to %s\n",
                 il_markdown_text(arena, il_get_string(transfer, "model")),
                 il_markdown_text(arena, il_get_string(transfer, "from")),
                 il_markdown_text(arena, il_get_string(transfer, "to")));
    }
    print_reasons(arena, out, "Behind their inputs", il_get(plan, "behind"));
    print_reasons(arena, out, "Not known to be fresh", il_get(plan, "unverified"));
}

void il_print_plan_markdown(il_arena *arena, il_output *out, const il_value *plan) {
    const il_value *changes = il_get(plan, "changes"), *steps = il_get(plan, "steps");
    il_print(out, IL_PLAIN, "### Interlace plan for `%s`\n\n", il_get_string(plan, "environment"));
    if (il_size(changes) || il_size(steps)) {
        il_print(out, IL_PLAIN, "%s.%s\n\n", il_plan_tally(arena, plan),
                 il_get_bool(plan, "needs_force") ? " **Applying it needs `--force`.**" : "");
        il_print(out, IL_PLAIN,
                 "| Model | Change | Category | Action | Why |\n|---|---|---|---|---|\n");
        print_table_rows(arena, out, changes);
        print_table_rows(arena, out, steps);
        il_print(out, IL_PLAIN, "\nDigest: `%s`\n", il_get_string(plan, "digest"));
    } else {
        il_print(out, IL_PLAIN, "No changes.\n");
    }
    print_notes(arena, out, plan);
    print_diffs(arena, out, changes);
}
