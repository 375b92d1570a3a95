#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "project/cron.h"

/* `expected` is the next firings after `after`, separated by spaces. */
static void assert_firings(const char *text, const char *zone_name, const char *after,
                           const char *expected) {
    il_arena *arena = il_arena_new();
    il_error err = {0};
    const il_cron *cron = NULL;
    const il_timezone *zone = NULL;
    int64_t instant = 0;
    assert_int_equal(il_cron_parse(arena, text, &cron, &err), IL_OK);
    assert_int_equal(il_timezone_load(arena, zone_name, &zone, &err), IL_OK);
    assert_true(il_time_parse(after, &instant));
    il_strings firings = il_split(arena, expected, " ");
    for (size_t i = 0; i < firings.count; i++) {
        instant = il_cron_next(cron, zone, instant);
        assert_string_equal(il_time_format(arena, instant), firings.items[i]);
    }
    il_arena_free(arena);
}

static void assert_refused(const char *text, const char *cause) {
    il_arena *arena = il_arena_new();
    il_error err = {0};
    const il_cron *cron = NULL;
    assert_int_equal(il_cron_parse(arena, text, &cron, &err), IL_EDEFINITION);
    assert_non_null(strstr(err.message, cause));
    il_error_clear(&err);
    il_arena_free(arena);
}

static void fields_take_lists_ranges_steps_and_names(void **state) {
    (void)state;
    assert_firings("*/20 9-10 * * mon-FRI", NULL, "2026-01-02T10:20:00",
                   "2026-01-02T10:40:00Z 2026-01-05T09:00:00Z");
    assert_firings("@monthly", NULL, "2026-12-01", "2027-01-01T00:00:00Z");
    assert_firings("15,45 0 0 * * 7", NULL, "2026-01-01",
                   "2026-01-04T00:00:15Z 2026-01-04T00:00:45Z");
    assert_firings("0 0 29 feb *", NULL, "2096-03-01", "2104-02-29T00:00:00Z");
}

static void days_can_count_from_the_ends_of_a_month(void **state) {
    (void)state;
    assert_firings("0 0 L * *", NULL, "2028-02-01", "2028-02-29T00:00:00Z");
    assert_firings("0 0 LW * *", NULL, "2026-05-01", "2026-05-29T00:00:00Z 2026-06-30T00:00:00Z");
    assert_firings("0 0 * * 5L,1#2", NULL, "2026-01-01",
                   "2026-01-12T00:00:00Z 2026-01-30T00:00:00Z");
}

static void two_restricted_day_fields_fire_on_either(void **state) {
    (void)state;
    assert_firings("0 0 13 * 5", NULL, "2026-01-08", "2026-01-09T00:00:00Z 2026-01-13T00:00:00Z");
}

static void a_skipped_time_fires_as_the_clocks_jump(void **state) {
    (void)state;
    assert_firings("30 2 * * *", "America/New_York", "2026-03-07T12:00:00",
                   "2026-03-08T07:00:00Z 2026-03-09T06:30:00Z");
}

static void a_repeated_time_fires_once(void **state) {
    (void)state;
    assert_firings("30 1 * * *", "America/New_York", "2026-10-31T12:00:00",
                   "2026-11-01T05:30:00Z 2026-11-02T06:30:00Z");
    assert_firings("30 1 * * *", "America/New_York", "2026-11-01T06:10:00", "2026-11-02T06:30:00Z");
}

static void an_hourly_schedule_keeps_its_pace_through_both_changes(void **state) {
    (void)state;
    assert_firings("30 * * * *", "Europe/London", "2026-03-29T00:00:00",
                   "2026-03-29T00:30:00Z 2026-03-29T01:30:00Z 2026-03-29T02:30:00Z");
    assert_firings("30 * * * *", "Europe/London", "2026-10-25T00:00:00",
                   "2026-10-25T00:30:00Z 2026-10-25T01:30:00Z 2026-10-25T02:30:00Z");
}

static void assert_offset_as_in_libc(const il_timezone *zone, int64_t seconds) {
    struct tm local = {0};
    localtime_r(&(time_t){seconds}, &local);
    assert_int_equal(il_timezone_span(zone, seconds).offset, local.tm_gmtoff);
}

static void zones_agree_with_the_c_library_for_a_century(void **state) {
    (void)state;
    const char *names[] = {"Europe/Dublin",    "Australia/Lord_Howe", "America/Nuuk",
                           "Asia/Jerusalem",   "Africa/Casablanca",   "Pacific/Chatham",
                           "America/Santiago", "Asia/Kolkata",        "Antarctica/Troll"};
    il_arena *arena = il_arena_new();
    for (size_t i = 0; i < IL_COUNT(names); i++) {
        il_error err = {0};
        const il_timezone *zone = NULL;
        assert_int_equal(il_timezone_load(arena, names[i], &zone, &err), IL_OK);
        setenv("TZ", names[i], 1);
        tzset();
        for (int64_t at = 946684800; at < 4102444800; at = il_timezone_span(zone, at).end) {
            assert_offset_as_in_libc(zone, at - 1);
            assert_offset_as_in_libc(zone, at);
        }
    }
    il_arena_free(arena);
}

static void a_mistake_names_its_field(void **state) {
    (void)state;
    assert_refused("* * *", "needs 5 fields");
    assert_refused("60 * * * *", "\"60\" for the minute");
    assert_refused("0 5-2 * * *", "for the hour");
    assert_refused("*/0 * * * *", "for the minute");
    assert_refused("0 0 * * monday,", "for the day of the week");
    assert_refused("0 0 30 2 *", "never fires");
    assert_refused("@dialy", "unknown cron name");
}

static void an_unknown_zone_gets_the_nearest_name(void **state) {
    (void)state;
    il_error err = {0};
    assert_int_equal(il_timezone_check("Europe/Londn", &err), IL_EDEFINITION);
    assert_non_null(strstr(err.hint, "Europe/London"));
    assert_int_equal(il_timezone_check("Europe", &err), IL_EDEFINITION);
    assert_int_equal(il_timezone_check("../zoneinfo/UTC", &err), IL_EDEFINITION);
    il_error_clear(&err);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_take_lists_ranges_steps_and_names),
        cmocka_unit_test(days_can_count_from_the_ends_of_a_month),
        cmocka_unit_test(two_restricted_day_fields_fire_on_either),
        cmocka_unit_test(a_skipped_time_fires_as_the_clocks_jump),
        cmocka_unit_test(a_repeated_time_fires_once),
        cmocka_unit_test(an_hourly_schedule_keeps_its_pace_through_both_changes),
        cmocka_unit_test(zones_agree_with_the_c_library_for_a_century),
        cmocka_unit_test(a_mistake_names_its_field),
        cmocka_unit_test(an_unknown_zone_gets_the_nearest_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
