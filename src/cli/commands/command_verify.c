#include <string.h>

#include "cli/grid.h"
#include "cli/run_text.h"

enum { MOST_WINDOWS_SHOWN = 20, MOST_NAMES_SHOWN = 10 };

static bool has_status(const il_value *object, const char *status) {
    return il_equal(il_get_string(object, "status"), status);
}

/* A window that starts at midnight is named by its day. */
static const char *window_name(il_arena *arena, const il_value *window) {
    const char *start = il_get_string(window, "start");
    const bool whole_days = il_ends_with(start, "T00:00:00Z") &&
                            il_ends_with(il_get_string(window, "end"), "T00:00:00Z");
    return whole_days ? il_strndup(arena, start, strcspn(start, "T")) : start;
}

static void print_windows(il_cli *cli, const il_value *windows) {
    il_grid *grid = il_grid_new(cli->arena);
    il_grid_column(grid, "Window", IL_LEFT);
    il_grid_column(grid, "Missing", IL_RIGHT);
    il_grid_column(grid, "Extra", IL_RIGHT);
    for (size_t i = 0; i < il_size(windows) && i < MOST_WINDOWS_SHOWN; i++) {
        const il_value *window = il_at(windows, i);
        il_grid_cell(grid, IL_PLAIN, window_name(cli->arena, window));
        il_grid_cell(grid, IL_PLAIN, il_show_count(cli->arena, il_get_int(window, "missing", 0)));
        il_grid_cell(grid, IL_PLAIN, il_show_count(cli->arena, il_get_int(window, "extra", 0)));
    }
    il_grid_print(grid, cli->out, 2);
    if (il_size(windows) > MOST_WINDOWS_SHOWN)
        il_print(cli->out, IL_DIM, "  and %zu more, up to %s; --json lists them all\n",
                 il_size(windows) - MOST_WINDOWS_SHOWN,
                 window_name(cli->arena, il_at(windows, il_size(windows) - 1)));
}

static void print_names(il_cli *cli, const char *label, const il_value *object, const char *key) {
    il_strings names = il_get_strings(cli->arena, object, key);
    const size_t count = names.count;
    if (!count) return;
    if (count > MOST_NAMES_SHOWN) names.count = MOST_NAMES_SHOWN;
    il_print(cli->out, IL_PLAIN, "%s: %s%s\n", label, il_join(cli->arena, names, ", "),
             count > names.count ? il_format(cli->arena, " and %zu more", count - names.count)
                                 : "");
}

static void print_difference(il_cli *cli, const il_value *model) {
    il_output *out = cli->out;
    const bool repaired = has_status(model, "repaired");
    const int64_t lost = il_get_int(model, "lost_rows", 0);
    il_print(out, IL_BOLD, "%s", il_get_string(model, "name"));
    il_print(out, repaired ? IL_GREEN : IL_RED, repaired ? " was repaired" : " differs");
    if (il_get_bool(model, "table_gone"))
        il_print(out, IL_PLAIN, ": its table %s gone\n", repaired ? "was" : "is");
    else
        il_print(out, IL_PLAIN, ": %s missing, %s extra\n",
                 il_counted(cli->arena, il_get_int(model, "missing", 0), "row"),
                 il_show_count(cli->arena, il_get_int(model, "extra", 0)));
    if (il_size(il_get(model, "windows"))) print_windows(cli, il_get(model, "windows"));
    print_names(cli, "  Missing columns", model, "missing_columns");
    print_names(cli, "  Extra columns", model, "extra_columns");
    if (lost && !il_get_bool(model, "table_gone"))
        il_print(out, IL_YELLOW, "  Its source no longer has %s of its history.\n",
                 il_counted(cli->arena, lost, "row"));
    il_print(out, IL_PLAIN, "\n");
}

static void print_unjudged(il_cli *cli, const il_value *models) {
    bool any = false;
    for (size_t i = 0; i < il_size(models); i++) {
        const il_value *reasons = il_get(il_at(models, i), "not_judged");
        for (size_t j = 0; j < il_size(reasons); j++) {
            if (!any) il_print(cli->out, IL_YELLOW, "Cannot be judged:\n");
            any = true;
            il_print(cli->out, IL_BOLD, "  %s", il_get_string(il_at(models, i), "name"));
            il_print(cli->out, IL_PLAIN, ": %s\n", il_text(il_at(reasons, j)));
        }
    }
    if (any) il_print(cli->out, IL_PLAIN, "\n");
}

static void print_tally(il_cli *cli, const il_value *result) {
    static const struct {
        const char *status, *label;
    } kinds[] = {{"identical", "identical"}, {"different", "different"},
                 {"repaired", "repaired"},   {"not_judged", "not judged"},
                 {"failed", "failed"},       {"live", "without stored rows"}};
    const il_value *models = il_get(result, "models");
    il_strings parts = {0};
    for (size_t i = 0; i < IL_COUNT(kinds); i++) {
        int64_t count = 0;
        for (size_t j = 0; j < il_size(models); j++)
            count += has_status(il_at(models, j), kinds[i].status);
        if (count)
            IL_PUSH(
                cli->arena, parts,
                il_format(cli->arena, "%s %s", il_show_count(cli->arena, count), kinds[i].label));
    }
    const bool passes = has_status(result, "identical") || has_status(result, "repaired");
    il_print(cli->out, passes ? IL_GREEN : IL_PLAIN, passes ? "Verified" : "Compared");
    il_print(cli->out, IL_PLAIN, " %s: %s\n", il_get_string(result, "environment"),
             parts.count ? il_join(cli->arena, parts, ", ") : "no models");
}

static void render(il_cli *cli, const il_value *result) {
    const il_value *models = il_get(result, "models"), *runs = il_get(result, "runs");
    for (size_t i = 0; i < il_size(runs); i++) il_render_run(cli, il_at(runs, i));
    for (size_t i = 0; i < il_size(models); i++)
        if (has_status(il_at(models, i), "different") || has_status(il_at(models, i), "repaired"))
            print_difference(cli, il_at(models, i));
    print_unjudged(cli, models);
    print_names(cli, "Made from what differs", result, "downstream");
    print_tally(cli, result);
}

const il_command il_command_verify = {
    .name = "verify",
    .topic = IL_TOPIC_INSPECT,
    .description = "Evaluates the published definitions on their current inputs, names the models "
                   "and windows that differ, and exits 1 if any does. Changes nothing without "
                   "--repair.",
    .examples = "interlace verify\n"
                "interlace verify -s daily_revenue+ -e dev\n"
                "interlace verify --repair",
    .operation = "verify",
    .render = render,
};
