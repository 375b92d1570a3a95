#include "project/cron.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "base/text.h"

typedef enum field_id { SECOND, MINUTE, HOUR, DAY, MONTH, WEEKDAY, FIELD_COUNT } field_id;

enum {
    DAY_SECONDS = 86400,
    LAST = 6,               /* in weekdays_by_week, after the five weeks that a month can touch */
    SEARCH_DAYS = 41 * 366, /* every pairing of date and weekday comes round in 40 years */
};
static const int64_t NEVER = INT64_MAX;

struct il_cron {
    uint64_t allowed[FIELD_COUNT]; /* a bit for each value */
    uint64_t weekdays_by_week[LAST + 1];
    bool last_day, last_workday;
    bool either_day; /* both day fields are restricted, and one match is enough */
};

static const struct field {
    const char *label;
    int lowest, highest;
    const char *names; /* three letters each, from `lowest` on */
} FIELDS[FIELD_COUNT] = {
    {"second", 0, 59},
    {"minute", 0, 59},
    {"hour", 0, 23},
    {"day of the month", 1, 31},
    {"month", 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec"},
    {"day of the week", 0, 7, "sunmontuewedthufrisat"},
};

static const struct {
    const char *name, *expression;
} NAMED[] = {
    {"@hourly", "0 * * * *"},   {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"},   {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
    {"@annually", "0 0 1 1 *"},
};

static uint64_t bit(int position) { return UINT64_C(1) << position; }

static bool take(const char **text, char lower_case) {
    if (il_ascii_lower(**text) != lower_case) return false;
    (*text)++;
    return true;
}

static bool take_number(const char **text, int lowest, int highest, int *number) {
    const char *start = *text;
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it stops at the terminator */
    for (*number = 0; **text >= '0' && **text <= '9' && *number <= highest; (*text)++)
        *number = *number * 10 + (**text - '0');
    return *text > start && *number >= lowest && *number <= highest;
}

static bool take_value(const char **text, const struct field *field, int *value) {
    for (const char *name = field->names; name && *name; name += 3) {
        if (strncasecmp(*text, name, 3) != 0) continue;
        *text += 3;
        *value = field->lowest + (int)(name - field->names) / 3;
        return true;
    }
    return take_number(text, field->lowest, field->highest, value);
}

/* "5L" is the last Friday of the month, and "5#2" the second. */
static bool take_week(const char **text, int weekday, il_cron *cron) {
    int week = LAST;
    if (!take(text, 'l') && !(take(text, '#') && take_number(text, 1, 5, &week))) return false;
    cron->weekdays_by_week[week] |= bit(weekday % 7);
    return true;
}

static bool take_term(const char **text, field_id id, il_cron *cron) {
    const struct field *field = &FIELDS[id];
    if (id == DAY && take(text, 'l')) {
        *(take(text, 'w') ? &cron->last_workday : &cron->last_day) = true;
        return true;
    }
    int first = field->lowest, last = field->highest, step = 1;
    if (!take(text, '*') && !((id == DAY || id == WEEKDAY) && take(text, '?'))) {
        if (!take_value(text, field, &first)) return false;
        if (id == WEEKDAY && **text && strchr("Ll#", **text)) return take_week(text, first, cron);
        if (**text != '/') last = first;
        if (take(text, '-') && !take_value(text, field, &last)) return false;
        if (id == WEEKDAY && first > 0 && last == 0) last = 7; /* MON-SUN */
    }
    if (take(text, '/') && !take_number(text, 1, field->highest + 1, &step)) return false;
    for (int value = first; value <= last; value += step)
        cron->allowed[id] |= bit(id == WEEKDAY ? value % 7 : value);
    return first <= last;
}

static bool parse_field(const char *text, field_id id, il_cron *cron) {
    do {
        if (!take_term(&text, id, cron)) return false;
    } while (take(&text, ','));
    return !*text;
}

static bool allows(const il_cron *cron, field_id id, int value) {
    return cron->allowed[id] & bit(value);
}

static bool fires_on(const il_cron *cron, int64_t midnight) {
    struct tm date = {0};
    gmtime_r(&(time_t){midnight}, &date);
    if (!allows(cron, MONTH, date.tm_mon + 1)) return false;
    struct tm month_end = {.tm_year = date.tm_year, .tm_mon = date.tm_mon + 1, .tm_mday = 0};
    int64_t days_left = (timegm(&month_end) - midnight) / DAY_SECONDS;
    int weekend_days = (month_end.tm_wday == 6) + 2 * (month_end.tm_wday == 0);
    bool by_date = allows(cron, DAY, date.tm_mday) || (cron->last_day && days_left == 0) ||
                   (cron->last_workday && days_left == weekend_days);
    uint64_t weekdays = cron->allowed[WEEKDAY] | cron->weekdays_by_week[(date.tm_mday + 6) / 7] |
                        (days_left < 7 ? cron->weekdays_by_week[LAST] : 0);
    bool by_weekday = weekdays & bit(date.tm_wday);
    return cron->either_day ? by_date || by_weekday : by_date && by_weekday;
}

/* The first second of a day, from `second` on, that the three time fields allow. */
static int first_in_day(const il_cron *cron, int second) {
    while (second < DAY_SECONDS) {
        if (!allows(cron, HOUR, second / 3600))
            second += 3600 - second % 3600;
        else if (!allows(cron, MINUTE, second / 60 % 60))
            second += 60 - second % 60;
        else if (!allows(cron, SECOND, second % 60))
            second++;
        else
            break;
    }
    return second;
}

/* In seconds on a wall clock that is never changed, from `wall` on. */
static int64_t first_on_wall(const il_cron *cron, int64_t wall) {
    int start = (int)((wall % DAY_SECONDS + DAY_SECONDS) % DAY_SECONDS);
    int64_t midnight = wall - start;
    for (int day = 0; day < SEARCH_DAYS; day++, midnight += DAY_SECONDS, start = 0) {
        int second = fires_on(cron, midnight) ? first_in_day(cron, start) : DAY_SECONDS;
        if (second < DAY_SECONDS) return midnight + second;
    }
    return NEVER;
}

static il_status expand_name(const char **text, il_error *err) {
    il_suggestion suggestion = {.typed = *text};
    for (size_t i = 0; i < IL_COUNT(NAMED); i++) {
        il_suggest(&suggestion, NAMED[i].name);
        if (!il_equal_nocase(*text, NAMED[i].name)) continue;
        *text = NAMED[i].expression;
        return IL_OK;
    }
    il_error_set(err, IL_EDEFINITION, (il_location){0}, "unknown cron name \"%s\"", *text);
    return il_hint_suggestion(err, &suggestion);
}

static il_status parse_fields(const char *text, il_strings fields, il_cron *cron, il_error *err) {
    if (fields.count != FIELD_COUNT - 1 && fields.count != FIELD_COUNT) {
        il_error_set(err, IL_EDEFINITION, (il_location){0},
                     "cron \"%s\" needs 5 fields, and has %zu", text, fields.count);
        return il_hint(err, "write minute, hour, day of the month, month and day of the week, "
                            "as in \"30 6 * * MON-FRI\"");
    }
    size_t absent = FIELD_COUNT - fields.count;
    for (size_t id = 0; id < FIELD_COUNT; id++) {
        const char *written = id < absent ? "0" : fields.items[id - absent];
        if (parse_field(written, (field_id)id, cron)) continue;
        il_error_set(err, IL_EDEFINITION, (il_location){0}, "cron \"%s\" has \"%s\" for the %s",
                     text, written, FIELDS[id].label);
        return il_hint(err,
                       "write *, a value from %d to %d, a rising range a-b, a step such as "
                       "*/2, or a list of these",
                       FIELDS[id].lowest, FIELDS[id].highest);
    }
    cron->either_day = !strchr("*?", fields.items[DAY - absent][0]) &&
                       !strchr("*?", fields.items[WEEKDAY - absent][0]);
    return IL_OK;
}

il_status il_cron_parse(il_arena *arena, const char *text, const il_cron **cron, il_error *err) {
    il_strings fields = il_split(arena, text, " \t\r\n");
    if (fields.count == 1 && fields.items[0][0] == '@') {
        IL_TRY(expand_name(&fields.items[0], err));
        fields = il_split(arena, fields.items[0], " ");
    }
    il_cron *parsed = IL_NEW(arena, il_cron);
    IL_TRY(parse_fields(text, fields, parsed, err));
    if (first_on_wall(parsed, 0) == NEVER)
        return il_fail(err, IL_EDEFINITION, "cron \"%s\" never fires: no such date exists", text);
    *cron = parsed;
    return IL_OK;
}

int64_t il_cron_next(const il_cron *cron, const il_timezone *zone, int64_t after) {
    bool follows_wall = cron->allowed[HOUR] != bit(24) - 1;
    int64_t from = after / IL_SECOND - (after % IL_SECOND < 0) + 1;
    for (;;) {
        il_zone_span span = il_timezone_span(zone, from);
        int64_t wall = from + span.offset;
        /* Resuming where the clock stood before it was changed takes in the times that it skipped,
         * and leaves out those that it repeats. */
        int64_t resumed = span.start + il_timezone_span(zone, span.start - 1).offset;
        if (follows_wall && (from == span.start || wall < resumed)) wall = resumed;
        int64_t firing = first_on_wall(cron, wall) - span.offset;
        if (firing < from) firing = from;
        if (firing < span.end) return firing * IL_SECOND;
        from = span.end;
    }
}
