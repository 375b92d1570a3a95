#include "cli/review_text.h"

#include "cli/grid.h"
#include "cli/markdown.h"
#include "cli/run_text.h"

enum { MOST_MODELS = 12, MOST_NAMES = 6, MOST_VALUES = 4, MOST_ERRORS = 3, WIDEST_VALUE = 24 };

typedef struct page {
    il_arena *arena;
    il_output *out;
    bool as_markdown;
} page;

static const char *few(il_arena *arena, il_strings all, size_t most) {
    if (all.count <= most) return il_join(arena, all, ", ");
    return il_format(arena, "%s and %zu more", il_join(arena, (il_strings){all.items, most}, ", "),
                     all.count - most);
}

static void say(const page *self, il_style style, const char *label, const char *text) {
    if (!*text) return;
    if (self->as_markdown) {
        il_print(self->out, IL_PLAIN, "- **%s:** %s\n", label, il_markdown_text(self->arena, text));
        return;
    }
    il_print(self->out, style, "%s:", label);
    il_print(self->out, IL_PLAIN, " %s\n", il_one_line(self->arena, text));
}

static const char *shown(il_arena *arena, const il_value *cell) {
    return il_text(cell) ? il_shorten(arena, il_one_line(arena, il_text(cell)), WIDEST_VALUE)
                         : "NULL";
}

/* The first row of a sample: its first `count` values, or those that `other` does not share. */
static const char *first_row(il_arena *arena, const il_value *sample, size_t count,
                             const il_value *other) {
    const il_value *row = il_at(il_get(sample, "rows"), 0), *names = il_get(sample, "columns");
    il_strings values = {0};
    for (size_t i = 0; i < il_size(row) && i < count; i++) {
        const char *name = il_text(il_at(names, i));
        if (!other)
            IL_PUSH(arena, values, il_format(arena, "%s %s", name, shown(arena, il_at(row, i))));
        else if (!il_equal(il_text(il_at(row, i)), il_text(il_at(other, i))))
            IL_PUSH(arena, values,
                    il_format(arena, "%s: %s -> %s", name, shown(arena, il_at(other, i)),
                              shown(arena, il_at(row, i))));
    }
    return few(arena, values, MOST_VALUES);
}

static const char *example(il_arena *arena, const il_value *model) {
    const il_value *samples = il_get(model, "samples"), *counts = il_get(model, "rows");
    const il_value *changed = il_at(il_get(il_get(samples, "changed"), "rows"), 0);
    const il_value *added = il_get(samples, "only_left"), *gone = il_get(samples, "only_right");
    const int64_t gained = il_get_int(counts, "only_left", 0),
                  lost = il_get_int(counts, "only_right", 0);
    if (changed) {
        const size_t keys = il_size(changed) - 3;
        return il_format(arena, "%s: %s -> %s (%s)", il_text(il_at(changed, keys)),
                         shown(arena, il_at(changed, keys + 2)),
                         shown(arena, il_at(changed, keys + 1)),
                         first_row(arena, il_get(samples, "changed"), keys, NULL));
    }
    if (gained == 1 && lost == 1 && !il_size(il_get(model, "key")))
        return first_row(arena, added, SIZE_MAX, il_at(il_get(gone, "rows"), 0));
    if (!gained && !lost) return "";
    return il_format(arena, "%s: %s", gained ? "new" : "gone",
                     first_row(arena, gained ? added : gone, SIZE_MAX, NULL));
}

static void add_columns(il_arena *arena, il_strings *parts, const il_value *columns,
                        const char *what) {
    il_strings names = {0};
    for (size_t i = 0; i < il_size(columns); i++)
        IL_PUSH(arena, names, il_get_string(il_at(columns, i), "name"));
    if (names.count)
        IL_PUSH(arena, *parts, il_format(arena, "%s %s", what, few(arena, names, MOST_VALUES)));
}

static const char *difference(il_arena *arena, const il_value *model) {
    static const char *const kinds[][2] = {
        {"changed", "changed"}, {"only_left", "new"}, {"only_right", "gone"}};
    const il_value *columns = il_get(model, "columns");
    il_strings counts = {0}, parts = {0};
    for (size_t i = 0; i < IL_COUNT(kinds); i++) {
        const int64_t count = il_get_int(il_get(model, "rows"), kinds[i][0], 0);
        if (count)
            IL_PUSH(arena, counts,
                    il_format(arena, "%s %s", il_show_count(arena, count), kinds[i][1]));
    }
    if (counts.count) IL_PUSH(arena, parts, il_join(arena, counts, ", "));
    add_columns(arena, &parts, il_get(columns, "only_left"), "adds");
    add_columns(arena, &parts, il_get(columns, "only_right"), "drops");
    add_columns(arena, &parts, il_get(columns, "retyped"), "retypes");
    return il_join(arena, parts, "; ");
}

static const char *row_counts(il_arena *arena, const il_value *model) {
    const int64_t after = il_get_int(il_get(model, "rows"), "left", 0),
                  before = il_get_int(il_get(model, "rows"), "right", 0);
    return after == before ? il_show_count(arena, after)
                           : il_format(arena, "%s -> %s", il_show_count(arena, before),
                                       il_show_count(arena, after));
}

/* The models whose rows changed are the first `count`. */
static void print_table(const page *self, const il_value *models, size_t count) {
    static const char *const titles[] = {"Model", "Rows", "Difference", "For example"};
    il_arena *arena = self->arena;
    il_grid *grid = il_grid_new(arena);
    for (size_t i = 0; i < IL_COUNT(titles); i++)
        il_grid_column(grid, titles[i], i == 1 ? IL_RIGHT : IL_LEFT);
    if (self->as_markdown)
        il_print(self->out, IL_PLAIN,
                 "| Model | Rows | Difference | For example |\n|---|--:|---|---|\n");
    for (size_t i = 0; i < count && i < MOST_MODELS; i++) {
        const il_value *model = il_at(models, i);
        const char *cells[] = {il_format(arena, "%s%s", il_get_string(model, "model"),
                                         il_get_bool(model, "edited") ? " (edited)" : ""),
                               row_counts(arena, model), difference(arena, model),
                               example(arena, model)};
        for (size_t j = 0; j < IL_COUNT(cells); j++) {
            if (self->as_markdown)
                il_print(self->out, IL_PLAIN, "| %s %s", il_markdown_text(arena, cells[j]),
                         j + 1 < IL_COUNT(cells) ? "" : "|\n");
            else
                il_grid_cell(grid, j ? IL_PLAIN : IL_BOLD, cells[j]);
        }
    }
    if (!self->as_markdown) il_grid_print(grid, self->out, 0);
    il_print(self->out, IL_PLAIN, "\n");
}

static il_strings models_with(il_arena *arena, const il_value *models, const char *verdict) {
    il_strings names = {0};
    for (size_t i = 0; i < il_size(models); i++) {
        const il_value *model = il_at(models, i);
        const char *name = il_get_string(model, "model"),
                   *former = il_get_string(model, "renamed_from");
        if (!il_equal(il_get_string(model, "verdict"), verdict)) continue;
        if (former) name = il_format(arena, "%s (was %s)", name, former);
        if (il_equal(verdict, "columns"))
            name = il_format(arena, "%s (%s)", name, difference(arena, model));
        IL_PUSH(arena, names, name);
    }
    return names;
}

static void print_other_models(const page *self, const il_value *models) {
    static const char *const verdicts[][2] = {
        {"columns", "Other columns, and the same rows in the rest"},
        {"removed", "Removed"},
        {"added", "New"},
        {"not_compared", "Deliveries, which were not compared"},
        {"same", "Same data"}};
    il_arena *arena = self->arena;
    const il_strings changed = models_with(arena, models, "rows");
    if (changed.count > MOST_MODELS)
        say(self, IL_BOLD, "Rows also changed in",
            few(arena, (il_strings){changed.items + MOST_MODELS, changed.count - MOST_MODELS},
                MOST_NAMES));
    for (size_t i = 0; i < IL_COUNT(verdicts); i++)
        say(self, IL_BOLD, verdicts[i][1],
            few(arena, models_with(arena, models, verdicts[i][0]), MOST_NAMES));
    il_strings drifting = {0};
    for (size_t i = 0; i < il_size(models); i++) {
        const char *name = il_get_string(il_at(models, i), "may_drift_with");
        if (name && !il_strings_have(drifting, name)) IL_PUSH(arena, drifting, name);
    }
    if (drifting.count)
        say(self, IL_YELLOW, "Note",
            il_format(
                arena,
                "some differences may come from the clock or from newer source data, through %s",
                few(arena, drifting, MOST_NAMES)));
}

static const char *tests_tally(il_arena *arena, const il_value *tests) {
    il_strings failed = {0};
    for (size_t i = 0; i < il_size(tests); i++)
        if (!il_equal(il_get_string(il_at(tests, i), "status"), "passed"))
            IL_PUSH(arena, failed, il_get_string(il_at(tests, i), "model"));
    if (!il_size(tests)) return "";
    return il_format(arena, "%zu passed%s%s", il_size(tests) - failed.count,
                     failed.count ? "; failed: " : "", few(arena, failed, MOST_NAMES));
}

static void print_outcome(const page *self, const il_value *review) {
    il_arena *arena = self->arena;
    const il_value *error = il_get(review, "error");
    const int64_t lost = il_get_int(review, "rows_left_behind", 0);
    say(self, IL_BOLD, "Checks", il_checks_tally(arena, il_get(review, "checks")));
    say(self, IL_BOLD, "Tests", tests_tally(arena, il_get(review, "tests")));
    if (il_get_bool(review, "needs_force"))
        say(self, IL_YELLOW, "To deploy",
            lost ? il_format(arena, "needs --force, and leaves %s of history behind",
                             il_counted(arena, lost, "row"))
                 : "needs --force");
    /* A terminal gets the errors in full. */
    for (size_t i = 0; self->as_markdown && error && i < MOST_ERRORS;
         error = il_at(il_get(il_get(review, "error"), "more"), i++))
        say(self, IL_RED, "Error", il_get_string(error, "message"));
}

void il_print_review(il_arena *arena, il_output *out, const il_value *review, bool as_markdown) {
    const page self = {arena, out, as_markdown};
    const il_value *models = il_get(review, "models");
    const size_t changed = models_with(arena, models, "rows").count;
    const char *finding =
        !il_get_bool(review, "compared") ? "the build failed, so nothing was compared"
        : !il_size(models)               ? "no model's definition changed"
        : !changed ? "no existing rows changed"
                   : il_format(arena, "rows changed in %zu of %s", changed,
                               il_counted(arena, (int64_t)il_size(models), "affected model"));
    const char *base = il_get_string(review, "base");
    il_print(out, IL_BOLD, "%sAgainst %s, %s", as_markdown ? "### " : "",
             as_markdown ? il_markdown_text(arena, base) : base, finding);
    il_print(out, IL_PLAIN, "\n\n");
    if (changed) print_table(&self, models, changed);
    print_other_models(&self, models);
    print_outcome(&self, review);
}
