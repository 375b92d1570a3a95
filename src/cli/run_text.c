#include "cli/run_text.h"

#include "cli/grid.h"
#include "cli/plan_text.h"

static bool passed(const il_value *check) {
    return il_equal(il_get_string(check, "status"), "passed");
}

static bool blocks(const il_value *check) {
    return il_equal(il_get_string(check, "severity"), "error");
}

void il_print_checks(il_output *out, const il_value *checks) {
    static const il_grid_field fields[] = {
        {"Model", "model", IL_CELL_NAME},
        {"Check", "name"},
        {"Severity", "severity"},
        {"Status", "status", IL_CELL_STATUS},
        {"Failures", "failures", IL_CELL_COUNT},
        {0},
    };
    il_print_objects(out, checks, fields);
}

const char *il_checks_tally(il_arena *arena, const il_value *checks) {
    int64_t passes = 0, failures = 0, warnings = 0;
    if (!il_size(checks)) return "";
    for (size_t i = 0; i < il_size(checks); i++) {
        const il_value *check = il_at(checks, i);
        ++*(passed(check) ? &passes : blocks(check) ? &failures : &warnings);
    }
    il_buf tally = il_buf_new(arena);
    if (passes || !failures) il_buf_printf(&tally, "%s passed", il_counted(arena, passes, "check"));
    if (failures)
        il_buf_printf(&tally, "%s%s failed", passes ? ", " : "",
                      il_counted(arena, failures, "check"));
    if (warnings) il_buf_printf(&tally, ", %s", il_counted(arena, warnings, "warning"));
    return tally.text;
}

void il_print_check_warnings(il_output *out, const il_value *checks) {
    for (size_t i = 0; i < il_size(checks); i++) {
        const il_value *check = il_at(checks, i);
        if (passed(check) || blocks(check)) continue;
        const char *message = il_get_string(check, "message");
        bool warns = il_equal(il_get_string(check, "severity"), "warn");
        il_print(out, warns ? IL_YELLOW : IL_CYAN, "%s:", warns ? "warning" : "info");
        il_print(out, IL_PLAIN, " check \"%s\" of model \"%s\": %s\n", il_get_string(check, "name"),
                 il_get_string(check, "model"), message ? message : "failed");
        il_print_rows(out, il_get(check, "sample"), 2);
    }
    il_output_flush(out);
}

static const char *work_tally(il_arena *arena, const il_value *result) {
    static const char *const outcomes[] = {"built",   "reused", "delivered",
                                           "removed", "failed", "skipped"};
    il_strings parts = {0};
    for (size_t i = 0; i < IL_COUNT(outcomes); i++) {
        int64_t count = (int64_t)il_size(il_get(result, outcomes[i]));
        if (il_equal(outcomes[i], "built")) count -= (int64_t)il_size(il_get(result, "delivered"));
        if (count > 0)
            IL_PUSH(arena, parts,
                    il_format(arena, "%s %s", il_show_count(arena, count), outcomes[i]));
    }
    const char *checks = il_checks_tally(arena, il_get(result, "checks"));
    if (*checks) IL_PUSH(arena, parts, checks);
    return il_join(arena, parts, ", ");
}

/* A daemon of an earlier release does not say. */
static bool is_false(const il_value *value) { return il_equal(il_text(value), "false"); }

static void print_without_publication(il_output *out, const il_value *result) {
    const char *outcome = "Nothing changed in";
    const il_value *steps = il_get(il_get(result, "plan"), "steps");
    for (size_t i = 0; i < il_size(steps); i++)
        if (il_equal(il_get_string(il_at(steps, i), "action"), "check")) outcome = "Applied to";
    if (il_size(il_get(result, "checks"))) outcome = "Checked";
    if (il_size(il_get(result, "built"))) outcome = "Refreshed";
    il_print(out, IL_GREEN, "%s", outcome);
    il_print(out, IL_PLAIN, " %s", il_get_string(result, "environment"));
}

void il_render_run(il_cli *cli, const il_value *result) {
    il_output *out = cli->out;
    const il_value *plan = il_get(result, "plan");
    const char *status = il_get_string(result, "status");
    const char *environment = il_get_string(result, "environment");
    const char *tally = work_tally(cli->arena, result);
    if (il_equal(status, "refused")) {
        if (plan && !cli->plan_shown) il_print_plan(cli->arena, out, plan);
        return;
    }
    il_print_check_warnings(cli->log, il_get(result, "checks"));
    if (il_equal(status, "failed") || il_equal(status, "cancelled")) {
        il_print(out, IL_RED, "%s", il_equal(status, "failed") ? "Failed" : "Stopped");
        il_print(out, IL_PLAIN, " in %s", environment);
        if (il_get_bool(result, "published"))
            il_print(out, IL_PLAIN, ", and published the rest as generation %lld",
                     (long long)il_get_int(result, "generation", 0));
    } else if (!*tally && !il_size(il_get(plan, "changes")) && !il_size(il_get(plan, "steps"))) {
        il_print(out, IL_GREEN, "Nothing to do.");
        il_print(out, IL_PLAIN, " The definitions in %s match the project.\n", environment);
        int64_t behind = (int64_t)il_size(il_get(plan, "behind"));
        if (behind)
            il_print(out, IL_PLAIN, "`interlace run` would refresh %s with newer inputs.\n",
                     il_counted(cli->arena, behind, "model"));
        return;
    } else if (is_false(il_get(result, "published"))) {
        print_without_publication(out, result);
    } else {
        il_print(out, IL_GREEN, "Published");
        il_print(out, IL_PLAIN, " %s, generation %lld", environment,
                 (long long)il_get_int(result, "generation", 0));
    }
    il_print(out, IL_PLAIN, "%s%s (%s)\n", *tally ? ": " : "", tally,
             il_show_seconds(cli->arena, il_get_float(result, "seconds", 0)));
}
