#include "project/csv_values.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"

#define DIGITS "0123456789"
#define BIT(reading) (UINT32_C(1) << (reading))

/* Those from FIRST_UNSURE on leave the century open, so they are never taken unless stated. */
static const char *const date_formats[] = {
    "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",  "%m-%d-%Y", "%d.%m.%Y", "%Y.%m.%d", "%d-%b-%Y",
    "%d %b %Y", "%b %d %Y", "%b %d, %Y", "%d/%m/%y", "%m/%d/%y", "%d-%b-%y", "%d.%m.%y",
};

enum reading {
    BOOLEAN,
    TIME,
    DECIMAL_POINT,
    DECIMAL_COMMA,
    ISO_DATE,
    STATED_DATE,
    FIRST_FORMAT,
};

enum { FIRST_UNSURE = FIRST_FORMAT + 10, READINGS = FIRST_FORMAT + IL_COUNT(date_formats) };

enum {
    NUMBERS = BIT(DECIMAL_POINT) | BIT(DECIMAL_COMMA),
    DATES = BIT(READINGS) - BIT(ISO_DATE),
    UNSURE_DATES = BIT(READINGS) - BIT(FIRST_UNSURE),
};

enum trait {
    FITS = 1 << 0,
    HAS_MARK = 1 << 1, /* a decimal mark or an exponent */
    IS_GROUPED = 1 << 2,
    IS_CODE = 1 << 3,  /* a number would not give it back: 007, +44, forty digits */
    IS_LOOSE = 1 << 4, /* a truth such as "no", which may as well be a word */
    HAS_TIME = 1 << 5,
    IS_PAST_MIDNIGHT = 1 << 6,
    HAS_ZONE = 1 << 7,
};

enum { DOUBLE_DIGITS = 17, LONGEST_DATE = 64, USUAL_SCALE = 3 };

static bool is_any(const char *value, const char *const *words) {
    for (; *words; words++)
        if (il_equal_nocase(value, *words)) return true;
    return false;
}

/* In a column of text these stay text: NA is also Namibia. */
static bool stands_for_none(const char *value) {
    return !isdigit((unsigned char)*value) &&
           is_any(value,
                  (const char *const[]){"", "NULL", "\\N", "NA", "N/A", "#N/A", "None", "-", NULL});
}

static bool is_true(const char *value) {
    return is_any(value, (const char *const[]){"true", "t", "yes", "y", "1", NULL});
}

static unsigned read_truth(const char *value) {
    if (is_any(value, (const char *const[]){"true", "false", NULL})) return FITS;
    const bool is_false = is_any(value, (const char *const[]){"f", "no", "n", "0", NULL});
    return is_false || is_true(value) ? FITS | IS_LOOSE : 0;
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

static unsigned read_number(const char *value, char decimal) {
    const char *at = value + (*value == '-' || *value == '+');
    if (is_any(at, (const char *const[]){"nan", "inf", "infinity", NULL})) return FITS | HAS_MARK;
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
    return digits && !*at ? traits : 0;
}

/* How many places after the mark it takes to hold a number unrounded. */
static long decimal_places(const char *value, char decimal) {
    const char *mark = strchr(value, decimal), *exponent = strpbrk(value, "eE");
    long places = mark ? (long)strspn(mark + 1, DIGITS) : 0;
    while (places && mark[places] == '0') places--;
    return places - (exponent ? strtol(exponent + 1, NULL, 10) : 0);
}

static unsigned read_scaled(const il_csv_column *column, const char *value, char decimal) {
    const unsigned traits = read_number(value, decimal);
    return (traits & HAS_MARK) && decimal_places(value, decimal) > column->scale ? 0 : traits;
}

static unsigned read_iso(const char *value, int64_t *instant) {
    if (il_equal(value + (*value == '-'), "infinity")) return FITS;
    if (!il_time_parse(value, instant)) return 0;
    const char *time = strpbrk(value, "Tt ");
    return FITS | (time ? HAS_TIME : 0) | (*instant % IL_DAY ? IS_PAST_MIDNIGHT : 0) |
           (time && strpbrk(time + 1, "Zz+-U") ? HAS_ZONE : 0);
}

/* What follows the date may be a time of day, on either clock. */
static unsigned read_date(const char *value, const char *format, int64_t *instant) {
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
    return read_iso(iso, instant);
}

static unsigned read_time(const char *value) {
    struct tm parts = {0};
    const char *rest = strptime(value, strlen(value) == strlen("13:05") ? "%R" : "%T", &parts);
    if (rest && *rest == '.' && rest[1]) rest += 1 + strspn(rest + 1, DIGITS);
    return rest && !*rest && parts.tm_sec < 60 ? FITS : 0;
}

static unsigned read_as(const il_csv_column *column, int reading, const char *value,
                        int64_t *instant) {
    switch (reading) {
    case BOOLEAN: return read_truth(value);
    case TIME: return read_time(value);
    case DECIMAL_POINT: return read_scaled(column, value, '.');
    case DECIMAL_COMMA: return read_scaled(column, value, ',');
    case ISO_DATE: return read_iso(value, instant);
    case STATED_DATE: return read_date(value, column->style->date_format, instant);
    default: return read_date(value, date_formats[reading - FIRST_FORMAT], instant);
    }
}

/* A stated type narrows the readings. One that is not listed takes its values as they are. */
static void narrow_to_type(il_arena *arena, il_csv_column *column) {
    static const struct {
        const char *names;
        uint32_t readings;
        long scale;
        unsigned forbidden;
    } types[] = {
        {" bool boolean ", BIT(BOOLEAN)},
        {" tinyint smallint int integer bigint hugeint short long int1 int2 int4 int8 int16 int32 "
         "int64 utinyint usmallint uinteger ubigint uhugeint ",
         NUMBERS},
        {" decimal numeric ", NUMBERS, USUAL_SCALE},
        {" double float real float4 float8 ", NUMBERS, LONG_MAX},
        {" date ", DATES, .forbidden = IS_PAST_MIDNIGHT},
        {" timestamp timestamptz datetime ", DATES},
    };
    const char *type = il_lower(arena, column->type);
    const char *word = il_format(arena, " %.*s ", (int)strcspn(type, " ("), type);
    uint32_t readings = 0;
    for (size_t i = 0; i < IL_COUNT(types) && !il_ends_with(type, "]"); i++) {
        if (!strstr(types[i].names, word)) continue;
        readings = types[i].readings;
        column->forbidden = types[i].forbidden;
        column->scale = types[i].scale;
    }
    if (column->scale == USUAL_SCALE && strchr(type, '('))
        column->scale = strchr(type, ',') ? strtol(strchr(type, ',') + 1, NULL, 10) : 0;
    column->readings &= readings;
}

il_csv_column il_csv_column_new(il_arena *arena, const il_csv_style *style, const char *type) {
    il_csv_column column = {.type = type,
                            .style = style,
                            .is_stated = type,
                            .forbidden = type ? 0 : IS_LOOSE,
                            .scale = LONG_MAX,
                            .readings = BIT(READINGS) - 1,
                            .traits = IL_NEW_ARRAY(arena, unsigned, READINGS)};
    column.readings &= ~BIT(STATED_DATE);
    if (style->date_format) column.readings ^= BIT(STATED_DATE) | UNSURE_DATES;
    if (style->decimal)
        column.readings &= ~BIT(*style->decimal == ',' ? DECIMAL_POINT : DECIMAL_COMMA);
    if (type) narrow_to_type(arena, &column);
    return column;
}

static int first_of(uint32_t readings) { return __builtin_ctz(readings); }

/* Returns whether the value shows something that those before it did not. */
static bool narrow_to_value(il_csv_column *column, const char *value) {
    bool is_first_grouped = false;
    for (uint32_t left = column->readings; left; left &= left - 1) {
        int64_t instant = 0;
        const int reading = first_of(left);
        const unsigned traits = read_as(column, reading, value, &instant);
        if (!traits || (traits & column->forbidden)) column->readings &= ~BIT(reading);
        is_first_grouped |= traits & ~column->traits[reading] & IS_GROUPED;
        column->traits[reading] |= traits;
    }
    return is_first_grouped || !column->readings || column->fitting == 0;
}

static bool looks_typed(const char *value) {
    int64_t instant = 0;
    const unsigned number = read_number(value, '.');
    return (number && !(number & IS_CODE)) || il_time_parse(value, &instant);
}

void il_csv_column_see(il_csv_column *column, const char *value, int line) {
    if ((column->is_stated && !column->readings) || stands_for_none(value)) return;
    if (!column->readings) {
        *(looks_typed(value) ? &column->fitting : &column->misfitting) += 1;
        return;
    }
    if (narrow_to_value(column, value)) {
        column->example = value;
        column->example_line = line;
    }
    *(column->readings ? &column->fitting : &column->misfitting) += 1;
}

/* 1.234 and 1,234 can each be read in two ways, and 1,2 and 10.200.100.100 need be no numbers. */
static void settle_number(il_csv_column *column) {
    const bool is_open = (column->readings & NUMBERS) == NUMBERS;
    const int reading = first_of(column->readings & NUMBERS);
    const unsigned traits = column->traits[reading];
    const bool uses_commas = column->style->separator == ',';
    const bool by_commas = (traits & IS_GROUPED) && (column->traits[DECIMAL_COMMA] & HAS_MARK);
    const bool by_points = (traits & HAS_MARK) && (column->traits[DECIMAL_COMMA] & IS_GROUPED);
    const bool is_only_grouped = (traits & IS_GROUPED) && !(traits & HAS_MARK);
    const bool is_vouched = column->is_stated || column->style->decimal;
    /* That 1.234 would be rounded to fit the stated type does not make it 1234. */
    const bool by_scale = is_only_grouped && column->is_stated && !column->style->decimal &&
                          !is_open && (reading == DECIMAL_COMMA || !uses_commas);
    column->readings = BIT(reading);
    if (!column->is_stated && (traits & IS_CODE)) {
        column->readings = 0;
    } else if (by_scale ||
               (is_open && (by_commas || (by_points && column->style->separator == ';')))) {
        column->doubt = IL_CSV_TWO_NUMBERS;
    } else if (!is_vouched && (is_only_grouped || (reading == DECIMAL_COMMA && uses_commas))) {
        column->doubt = IL_CSV_PUNCTUATED;
        column->readings = 0;
    } else if (!column->type) {
        column->type = traits & HAS_MARK ? "DOUBLE" : "BIGINT";
    }
}

static void settle_date(il_csv_column *column) {
    if (column->readings & BIT(STATED_DATE)) column->readings = BIT(STATED_DATE);
    if (column->readings & BIT(ISO_DATE)) column->readings = BIT(ISO_DATE);
    if (column->readings & ~UNSURE_DATES) column->readings &= ~UNSURE_DATES;
    const int reading = first_of(column->readings);
    if (column->readings != BIT(reading) || reading >= FIRST_UNSURE)
        column->doubt = IL_CSV_TWO_DATES;
    if (column->type) return;
    column->type = column->traits[reading] & HAS_TIME ? "TIMESTAMP" : "DATE";
    if (column->traits[reading] & HAS_ZONE) column->type = "TIMESTAMP WITH TIME ZONE";
}

void il_csv_column_settle(il_csv_column *column) {
    if (column->is_stated && column->misfitting)
        column->doubt = IL_CSV_MISFIT;
    else if (column->misfitting && column->fitting > column->misfitting &&
             !(column->traits[DECIMAL_POINT] & IS_CODE))
        column->doubt = IL_CSV_MIXED;
    if (!column->fitting && !column->is_stated) column->readings = 0;
    if (column->readings & BIT(STATED_DATE)) column->readings &= DATES;
    if (column->readings & NUMBERS)
        settle_number(column);
    else if (column->readings & DATES)
        settle_date(column);
    else if (column->readings && !column->type)
        column->type = column->readings & BIT(BOOLEAN) ? "BOOLEAN" : "TIME";
    if (!column->type) column->type = "VARCHAR";
}

const char *il_csv_column_fault(il_arena *arena, const il_csv_column *column, const char *name) {
    static const char *const faults[] = {
        [IL_CSV_MIXED] = "makes text of",
        [IL_CSV_PUNCTUATED] = "is read as text in",
        [IL_CSV_MISFIT] = "does not fit the type of",
        [IL_CSV_TWO_NUMBERS] = "can be read as two different numbers in",
        [IL_CSV_TWO_DATES] = "can be read as two different dates in",
    };
    return il_format(arena, "\"%.80s\" %s the column \"%s\"%s", column->example,
                     faults[column->doubt], name,
                     column->is_stated ? il_format(arena, ", which is %s", column->type) : "");
}

static const char *clean_number(il_arena *arena, const char *value, char decimal) {
    char *clean = il_alloc(arena, strlen(value) + 1), *end = clean;
    for (; *value; value++) {
        if (*value == decimal)
            *end++ = '.';
        else if (strchr(DIGITS "-+eE", *value))
            *end++ = *value;
    }
    return clean;
}

const char *il_csv_column_clean(il_arena *arena, const il_csv_column *column, const char *value) {
    if (!column->readings) return *value && !il_equal(value, "\\N") ? value : NULL;
    if (stands_for_none(value)) return NULL;
    const int reading = first_of(column->readings);
    if (reading == BOOLEAN) return is_true(value) ? "true" : "false";
    if (reading == TIME || !strpbrk(value, DIGITS)) return value;
    if (BIT(reading) & NUMBERS)
        return clean_number(arena, value, reading == DECIMAL_POINT ? '.' : ',');
    int64_t instant = 0;
    read_as(column, reading, value, &instant);
    char *clean = il_time_format(arena, instant);
    if (!(column->traits[reading] & (IS_PAST_MIDNIGHT | HAS_ZONE))) *strchr(clean, 'T') = '\0';
    return clean;
}
