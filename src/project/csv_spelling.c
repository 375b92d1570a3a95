#include "project/csv_spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"

#define DIGITS "0123456789"

enum { EXACT_DIGITS = 15, DOUBLE_DIGITS = 17, LONGEST_DATE = 64, MICROSECOND_DIGITS = 6 };

bool il_csv_stands_for_none(const char *value) {
    return !isdigit((unsigned char)*value) &&
           il_is_one_of(value, (const char *const[]){"", "NULL", "\\N", "NA", "N/A", "#N/A", "None",
                                                     "-", NULL});
}

bool il_csv_is_true(const char *value) {
    return il_is_one_of(value, (const char *const[]){"true", "t", "yes", "y", "1", NULL});
}

unsigned il_csv_read_truth(const char *value) {
    if (il_is_one_of(value, (const char *const[]){"true", "false", NULL})) return FITS;
    const bool is_false = il_is_one_of(value, (const char *const[]){"f", "no", "n", "0", NULL});
    return is_false || il_csv_is_true(value) ? FITS | IS_LOOSE : 0;
}

/* The length of the thousands separator that stands here, or 0. */
static size_t group_mark(const char *at, char decimal) {
    static const char *const marks[] = {",", ".", "'", " ", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; *at && *at != decimal && i < IL_COUNT(marks); i++)
        if (il_starts_with(at, marks[i]) && strspn(at + strlen(marks[i]), DIGITS) == 3)
            return strlen(marks[i]);
    return 0;
}

static bool overflows(const char *value, size_t digits) {
    int64_t number = 0;
    return digits > 18 && !il_parse_int(value, &number);
}

/* Of the digits from `start` to `end`, the zeros at either end do not count. */
static bool outgrows_double(const char *start, const char *end, size_t whole_digits) {
    size_t digits = 0;
    for (start += strspn(start, "+-0.,"); end > start && strchr("0.,", end[-1]);) end--;
    for (; start < end; start++) digits += !!isdigit((unsigned char)*start);
    /* A program prints its doubles with up to 17, but an amount this large is meant exactly. */
    return digits > (whole_digits > 12 ? EXACT_DIGITS : DOUBLE_DIGITS);
}

unsigned il_csv_read_number(const char *value, char decimal) {
    const char *at = value + (*value == '-' || *value == '+');
    if (il_is_one_of(at, (const char *const[]){"nan", "inf", "infinity", NULL}))
        return FITS | HAS_MARK;
    size_t digits = strspn(at, DIGITS);
    unsigned traits = FITS;
    if (*value == '+' || (*at == '0' && digits > 1)) traits |= IS_CODE;
    const bool may_group = digits && digits <= 3 && *at != '0';
    for (at += digits; may_group && group_mark(at, decimal); digits += 3) {
        at += group_mark(at, decimal) + 3;
        traits |= IS_GROUPED;
    }
    if (*at == decimal) {
        const size_t fraction = strspn(++at, DIGITS);
        if (!fraction) return 0;
        traits |= HAS_MARK;
        if (digits > DOUBLE_DIGITS) traits |= IS_CODE;
        if (at[fraction - 1] == '0') traits |= IS_PADDED;
        if (digits + fraction > EXACT_DIGITS && outgrows_double(value, at + fraction, digits))
            traits |= IS_FINE;
        digits += fraction;
        at += fraction;
    }
    if (digits && (*at == 'e' || *at == 'E')) {
        const bool is_signed = at[1] == '-' || at[1] == '+';
        const size_t exponent = strspn(at + 1 + is_signed, DIGITS);
        if (!exponent || exponent > 3) return 0;
        if (!is_signed && !(traits & HAS_MARK)) traits |= IS_CODE;
        traits |= HAS_MARK;
        at += 1 + is_signed + exponent;
    }
    if (!(traits & HAS_MARK) && overflows(value, digits)) traits |= IS_CODE;
    if (!(traits & HAS_MARK) && digits > EXACT_DIGITS) traits |= IS_LONG;
    return digits && !*at ? traits : 0;
}

long il_csv_decimal_places(const char *value, char decimal) {
    const char *mark = strchr(value, decimal), *exponent = strpbrk(value, "eE");
    long places = mark ? (long)strspn(mark + 1, DIGITS) : 0;
    while (places && mark[places] == '0') places--;
    return places - (exponent ? strtol(exponent + 1, NULL, 10) : 0);
}

const char *il_csv_clean_number(il_arena *arena, const char *value, char decimal) {
    char *clean = il_alloc(arena, strlen(value) + 1), *end = clean;
    for (; *value; value++) {
        if (*value == decimal)
            *end++ = '.';
        else if (strchr(DIGITS "-+eE", *value))
            *end++ = *value;
    }
    return clean;
}

size_t il_csv_fraction_of_second(const char *value, const char **digits) {
    const char *colon = strchr(value, ':'), *point = colon ? strchr(colon, '.') : NULL;
    *digits = point ? point + 1 : "";
    size_t count = strspn(*digits, DIGITS);
    while (count && (*digits)[count - 1] == '0') count--;
    return count;
}

static unsigned fineness(const char *time) {
    return il_csv_fraction_of_second(time, &time) > MICROSECOND_DIGITS ? IS_FINE : 0;
}

unsigned il_csv_read_iso(const char *value, int64_t *instant) {
    if (il_equal(value + (*value == '-'), "infinity")) return FITS;
    if (!il_time_parse(value, instant)) return 0;
    const char *time = strpbrk(value, "Tt ");
    return FITS | fineness(value) | (time ? HAS_TIME : 0) |
           (*instant % IL_DAY ? IS_PAST_MIDNIGHT : 0) |
           (time && strpbrk(time + 1, "Zz+-U") ? HAS_ZONE : 0);
}

unsigned il_csv_read_date(const char *value, const char *format, int64_t *instant) {
    struct tm parts = {.tm_mday = 1};
    const char *rest = strlen(value) < LONGEST_DATE ? strptime(value, format, &parts) : NULL;
    if (!rest || parts.tm_year < 1000 - 1900 || (*rest && !strchr(" ,T", *rest))) return 0;
    rest += strspn(rest, " ,T");
    bool has_time = strpbrk(format, "HITR");
    if (strpbrk(rest, "Mm")) {
        const bool has_seconds = strchr(rest, ':') != strrchr(rest, ':');
        rest = strptime(rest, has_seconds ? "%I:%M:%S %p" : "%I:%M %p", &parts);
        has_time = true;
    }
    if (!rest) return 0;
    char iso[3 * LONGEST_DATE];
    const size_t length = strftime(iso, sizeof iso, has_time ? "%F %T" : "%F", &parts);
    (void)snprintf(iso + length, sizeof iso - length, "%s%s", *rest && !has_time ? " " : "", rest);
    return il_csv_read_iso(iso, instant);
}

unsigned il_csv_read_time(const char *value) {
    struct tm parts = {0};
    const char *rest = strptime(value, strlen(value) == strlen("13:05") ? "%R" : "%T", &parts);
    if (rest && *rest == '.' && rest[1]) rest += 1 + strspn(rest + 1, DIGITS);
    return rest && !*rest && parts.tm_sec < 60 ? FITS | fineness(value) : 0;
}
