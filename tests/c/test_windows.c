#include "base/clock.h"
#include "plan/windows.h"

#include "testing.h"

static il_model model;
static il_windowing windowing;

static int64_t at(const char *text) {
    int64_t instant = 0;
    assert_true(il_time_parse(text, &instant));
    return instant;
}

static int64_t january(int day) { return at("2020-01-01") + (day - 1) * IL_DAY; }

static void start_daily(il_backfill backfill, int64_t lookback) {
    model = (il_model){.interval = {IL_DAY}, .backfill = backfill, .lookback = lookback};
    windowing = (il_windowing){.arena = arena, .model = &model, .now = january(20) + IL_HOUR};
}

static il_window_request between(int first_day, int end_day, bool restate) {
    return (il_window_request){true, true, january(first_day), january(end_day), restate};
}

static bool has(il_periods periods, int64_t instant) {
    for (size_t i = 0; i < periods.count; i++)
        if (periods.items[i].start <= instant && instant < periods.items[i].end) return true;
    return false;
}

/* Writes from a source with a row at noon on each of `days`, and lists the days rewritten.
 * The coverage goes through its stored form, as it does between runs. */
static const char *write_days(const char *days, il_window_request request) {
    windowing.request = request;
    il_periods read = il_windows_to_read(&windowing);
    il_strings words = il_split(arena, days, " ");
    il_time_span found = {0};
    for (size_t i = 0; i < words.count; i++) {
        int64_t day = 0;
        assert_true(il_parse_int(words.items[i], &day));
        int64_t noon = january((int)day) + 12 * IL_HOUR;
        if (!has(read, noon)) continue;
        if (!found.any) found.least = noon;
        found.any = true;
        found.greatest = noon;
        if (noon > windowing.now) continue;
        found.any_past = true;
        found.greatest_past = noon;
    }
    il_periods rewritten = il_windows_advance(&windowing, &found);
    assert_ok(il_coverage_parse(arena, il_coverage_format(arena, &windowing.coverage),
                                &windowing.coverage, &err));
    il_strings listed = {0};
    for (int day = 1; day <= 31; day++)
        if (has(rewritten, january(day))) IL_PUSH(arena, listed, il_format(arena, "%d", day));
    return il_join(arena, listed, " ");
}

static const char *run(const char *days) { return write_days(days, (il_window_request){0}); }

static void weeks_start_on_monday_and_days_at_midnight(UNUSED_STATE) {
    assert_int_equal(il_window_start(at("2026-01-04T23:59"), (il_interval){7 * IL_DAY}),
                     at("2025-12-29"));
    assert_int_equal(il_window_start(at("2026-01-05"), (il_interval){7 * IL_DAY}),
                     at("2026-01-05"));
    assert_int_equal(il_window_start(at("1969-12-31T23:00"), (il_interval){7 * IL_DAY}),
                     at("1969-12-29"));
    assert_int_equal(il_window_start(at("1969-12-31T23:00"), (il_interval){IL_DAY}),
                     at("1969-12-31"));
    assert_int_equal(il_window_start(at("2026-01-05T01:00+02"), (il_interval){IL_DAY}),
                     at("2026-01-04"));
}

static void months_follow_the_calendar(UNUSED_STATE) {
    il_interval interval;
    assert_true(il_interval_parse("1mo", &interval));
    assert_int_equal(il_window_start(at("2024-02-29T23:59"), interval), at("2024-02-01"));
    assert_int_equal(il_window_end(at("2024-12-01"), interval), at("2025-01-01"));
    assert_true(il_interval_parse("3 Months", &interval));
    assert_int_equal(il_window_start(at("1969-12-31T23:59:59.5"), interval), at("1969-10-01"));
    assert_int_equal(il_window_end(at("2026-05-17"), interval), at("2026-07-01"));
    assert_true(il_interval_parse("1y", &interval));
    assert_int_equal(il_window_start(at("2026-05-17"), interval), at("2026-01-01"));
    assert_false(il_interval_parse("0mo", &interval));
    assert_false(il_interval_parse("1mo2d", &interval));
    assert_false(il_interval_parse("1M", &interval));
}

static void a_run_redoes_the_last_window_and_catches_up(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 0);
    assert_string_equal(run(""), "");
    assert_string_equal(run("3 5"), "3 4 5");
    assert_string_equal(run("3 5"), "5");
    assert_string_equal(run("3 5 8"), "5 6 7 8");
    assert_string_equal(run("1 3 5 8"), "1 2 8");
    assert_string_equal(run(""), "8");
    assert_string_equal(run(""), "8");
}

static void lookback_redoes_windows_before_the_last(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 2);
    run("1 6");
    assert_string_equal(run("1 6"), "4 5 6");
    assert_string_equal(run("1 6"), "4 5 6");
    assert_string_equal(run("1 6 7"), "4 5 6 7");
    assert_string_equal(run("1 6 7"), "5 6 7");
    model.lookback = INT64_MAX;
    assert_string_equal(run("1 6 7"), "1 2 3 4 5 6 7");
}

static void a_partial_window_that_a_bounded_run_passed_over_is_still_redone(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 0);
    run("1 3");
    assert_string_equal(write_days("1 3 4 5 9", between(4, 6, false)), "4 5");
    assert_string_equal(run("1 3 4 5 6"), "3 5 6");
    assert_string_equal(run("1 3 4 5 6"), "6");
}

static void an_end_past_the_data_does_not_cover_windows_that_are_yet_to_fill(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 0);
    assert_string_equal(write_days("1 2", between(1, 10, false)), "1 2");
    assert_string_equal(run("1 2 4"), "2 3 4");
}

static void only_restate_redoes_covered_windows(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 0);
    run("1 6");
    assert_string_equal(write_days("1 2 6", between(2, 4, false)), "");
    assert_string_equal(write_days("1 2 6", between(2, 4, true)), "2 3");
    assert_string_equal(run("1 2 6"), "6");
}

static void backfill_sets_where_a_model_starts(UNUSED_STATE) {
    start_daily(IL_BACKFILL_FROM, 0);
    model.backfill_from = january(4);
    assert_string_equal(run("1 4 5"), "4 5");
    assert_string_equal(run("1 4 5"), "5");
    start_daily(IL_BACKFILL_NONE, 0);
    assert_string_equal(run("1 4 5"), "20");
    windowing.now = january(23);
    assert_string_equal(run("1 4 5 21 22"), "20 21 22");
}

static void a_row_from_the_future_does_not_close_the_windows_before_it(UNUSED_STATE) {
    start_daily(IL_BACKFILL_AUTO, 0);
    run("1 18 23");
    assert_string_equal(run("1 18 19 23"), "18 19 20 21 22 23");
    assert_string_equal(write_days("1 18 19 23", between(1, 3, true)), "1 2");
    assert_string_equal(run("1 18 19 23"), "19 20 21 22 23");
}

static void coverage_from_a_newer_version_is_refused(UNUSED_STATE) {
    il_coverage coverage;
    assert_int_equal(il_coverage_parse(arena, "v2 covered:1:2", &coverage, &err), IL_ESTATE);
    assert_contains(err.message, "newer");
    assert_int_equal(il_coverage_parse(arena, "v1 covered:1", &coverage, &err), IL_ESTATE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(weeks_start_on_monday_and_days_at_midnight),
        TEST(months_follow_the_calendar),
        TEST(a_run_redoes_the_last_window_and_catches_up),
        TEST(lookback_redoes_windows_before_the_last),
        TEST(a_partial_window_that_a_bounded_run_passed_over_is_still_redone),
        TEST(an_end_past_the_data_does_not_cover_windows_that_are_yet_to_fill),
        TEST(only_restate_redoes_covered_windows),
        TEST(backfill_sets_where_a_model_starts),
        TEST(a_row_from_the_future_does_not_close_the_windows_before_it),
        TEST(coverage_from_a_newer_version_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
