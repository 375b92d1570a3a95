#include "testing.h"

#include "base/clock.h"

static void instants_are_read_in_each_spelling_and_shown_in_utc(UNUSED_STATE) {
    static const char *const cases[][2] = {
        {"2024-02-29", "2024-02-29T00:00:00Z"},
        {"2026/1/2 3:04", "2026-01-02T03:04:00Z"},
        {"2026-01-02t03:04:05z", "2026-01-02T03:04:05Z"},
        {"2026-01-01T00:00:00+05:30", "2025-12-31T18:30:00Z"},
        {"2026-01-01 00:00:00-0800", "2026-01-01T08:00:00Z"},
        {"2026-01-01 00:00:00.123456789+01", "2025-12-31T23:00:00.123456Z"},
        {"1969-12-31T23:59:59.5Z", "1969-12-31T23:59:59.500000Z"},
        {"0001-01-01", "0001-01-01T00:00:00Z"},
    };
    for (size_t i = 0; i < IL_COUNT(cases); i++) {
        int64_t instant = 0;
        assert_true(il_time_parse(cases[i][0], &instant));
        assert_string_equal(il_time_format(arena, instant), cases[i][1]);
    }
}

static void impossible_or_ambiguous_instants_are_refused(UNUSED_STATE) {
    static const char *const wrong[] = {
        "",           "2026",       "2026-02-29",       "2026-13-01",           "2026-00-10",
        "2026-01-00", "01/02/2026", "2026-01-01T24:00", "2026-01-01T10:00:00.", "2026-01-01x",
    };
    int64_t instant = 0;
    for (size_t i = 0; i < IL_COUNT(wrong); i++) assert_false(il_time_parse(wrong[i], &instant));
}

static void durations_add_up_their_parts(UNUSED_STATE) {
    static const struct {
        const char *text;
        int64_t seconds;
    } cases[] = {{"0s", 0},           {"2000ms", 2},      {"1h30m", 5400},
                 {"1 Hour 5s", 3605}, {"7 days", 604800}, {"2W", 1209600}};
    for (size_t i = 0; i < IL_COUNT(cases); i++) {
        int64_t duration = -1;
        assert_true(il_duration_parse(cases[i].text, &duration));
        assert_int_equal(duration, cases[i].seconds * IL_SECOND);
    }
}

static void unclear_or_enormous_durations_are_refused(UNUSED_STATE) {
    static const char *const wrong[] = {"",   "5",   "m",          "-5m",         "1.5h",
                                        "1M", "1mo", "999999999w", "12345678901s"};
    int64_t length = 0;
    for (size_t i = 0; i < IL_COUNT(wrong); i++) assert_false(il_duration_parse(wrong[i], &length));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(instants_are_read_in_each_spelling_and_shown_in_utc),
        TEST(impossible_or_ambiguous_instants_are_refused),
        TEST(durations_add_up_their_parts),
        TEST(unclear_or_enormous_durations_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
