#include "base/clock.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "base/text.h"

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * IL_SECOND + now.tv_nsec / 1000;
}

int64_t il_now(void) { return read_clock(CLOCK_REALTIME); }
int64_t il_monotonic(void) { return read_clock(CLOCK_MONOTONIC); }

char *il_time_format(il_arena *arena, int64_t instant) {
    int64_t fraction = (instant % IL_SECOND + IL_SECOND) % IL_SECOND;
    time_t seconds = instant / IL_SECOND - (instant < 0 && fraction);
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    return il_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d%sZ", parts.tm_year + 1900,
                     parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec,
                     fraction ? il_format(arena, ".%06d", (int)fraction) : "");
}

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static bool take(const char **text, const char *any_of) {
    if (!**text || !strchr(any_of, **text)) return false;
    (*text)++;
    return true;
}

static bool take_number(const char **text, int fewest, int most, int largest, int *number) {
    int digits = 0;
    for (*number = 0; digits < most && is_digit(**text); digits++)
        *number = *number * 10 + (*(*text)++ - '0');
    return digits >= fewest && *number <= largest;
}

static bool take_date(const char **text, int64_t *instant) {
    int year = 0, month = 0, day = 0;
    if (!take_number(text, 4, 4, 9999, &year) || !take(text, "-/") ||
        !take_number(text, 1, 2, 12, &month) || !take(text, "-/") ||
        !take_number(text, 1, 2, 31, &day))
        return false;
    struct tm parts = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *instant = timegm(&parts) * IL_SECOND;
    return parts.tm_mon == month - 1 && parts.tm_mday == day;
}

static bool take_time(const char **text, int64_t *instant) {
    int hour = 0, minute = 0, second = 0;
    if (!take_number(text, 1, 2, 23, &hour) || !take(text, ":") ||
        !take_number(text, 2, 2, 59, &minute))
        return false;
    if (take(text, ":") && !take_number(text, 2, 2, 59, &second)) return false;
    *instant += hour * IL_HOUR + minute * IL_MINUTE + second * IL_SECOND;
    if (!take(text, ".")) return true;
    if (!is_digit(**text)) return false;
    for (int64_t scale = IL_SECOND / 10; is_digit(**text); scale /= 10)
        *instant += scale * (*(*text)++ - '0');
    return true;
}

static bool take_offset(const char **text, int64_t *instant) {
    take(text, " ");
    if (strcmp(*text, "UTC") == 0) *text += strlen("UTC");
    int sign = **text == '-' ? -1 : 1, hours = 0, minutes = 0;
    if (take(text, "Zz") || !take(text, "+-")) return true;
    if (!take_number(text, 2, 2, 23, &hours)) return false;
    if ((take(text, ":") || **text) && !take_number(text, 2, 2, 59, &minutes)) return false;
    *instant -= sign * (hours * IL_HOUR + minutes * IL_MINUTE);
    return true;
}

bool il_time_parse(const char *text, int64_t *instant) {
    if (!take_date(&text, instant)) return false;
    if (take(&text, "Tt ") && !(take_time(&text, instant) && take_offset(&text, instant)))
        return false;
    return !*text;
}

static int64_t unit_length(const char *name, size_t length) {
    static const struct {
        const char *names[5];
        int64_t length;
    } units[] = {
        {{"ms"}, IL_SECOND / 1000},
        {{"s", "sec", "secs", "second", "seconds"}, IL_SECOND},
        {{"m", "min", "mins", "minute", "minutes"}, IL_MINUTE},
        {{"h", "hr", "hrs", "hour", "hours"}, IL_HOUR},
        {{"d", "day", "days"}, IL_DAY},
        {{"w", "week", "weeks"}, 7 * IL_DAY},
    };
    if (length == 1 && *name == 'M') return 0; /* as likely a month as a minute */
    for (size_t i = 0; i < IL_COUNT(units); i++)
        for (size_t j = 0; j < IL_COUNT(units[i].names) && units[i].names[j]; j++)
            if (strlen(units[i].names[j]) == length &&
                strncasecmp(units[i].names[j], name, length) == 0)
                return units[i].length;
    return 0;
}

bool il_duration_parse(const char *text, int64_t *duration) {
    const int64_t longest = IL_DAY * 366 * 1000;
    *duration = 0;
    do {
        int count = 0;
        if (!take_number(&text, 1, 9, INT32_MAX, &count)) return false;
        text += strspn(text, " ");
        size_t length = strcspn(text, " 0123456789");
        int64_t unit = unit_length(text, length);
        if (!unit || count > (longest - *duration) / unit) return false;
        *duration += count * unit;
        text += length + strspn(text + length, " ");
    } while (*text);
    return true;
}

char *il_duration_format(il_arena *arena, int64_t duration) {
    static const char *const units[] = {"d", "h", "m", "s", "ms"};
    for (size_t i = 0;; i++) {
        int64_t unit = unit_length(units[i], strlen(units[i]));
        if (unit && (duration % unit == 0 || i + 1 == IL_COUNT(units)))
            return il_format(arena, "%" PRId64 "%s", duration / unit, units[i]);
    }
}

bool il_interval_parse(const char *text, il_interval *interval) {
    static const struct {
        const char *names[5];
        int64_t months;
    } units[] = {
        {{"mo", "mon", "month", "months"}, 1},
        {{"q", "quarter", "quarters"}, 3},
        {{"y", "yr", "year", "years"}, 12},
    };
    *interval = (il_interval){0};
    if (il_duration_parse(text, &interval->length)) return interval->length > 0;
    *interval = (il_interval){0};
    int count = 0;
    if (!take_number(&text, 1, 3, INT32_MAX, &count)) return false;
    for (size_t i = 0; i < IL_COUNT(units); i++)
        if (il_is_one_of(text + strspn(text, " "), units[i].names))
            interval->months = count * units[i].months;
    return interval->months > 0;
}
