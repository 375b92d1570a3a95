#include "project/csv_values.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "project/csv_spelling.h"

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

enum { USUAL_SCALE = 3 };

static unsigned read_scaled(const il_csv_column *column, const char *value, char decimal) {
    const unsigned traits = il_csv_read_number(value, decimal);
    return (traits & HAS_MARK) && il_csv_decimal_places(value, decimal) > column->scale ? 0
                                                                                        : traits;
}

static unsigned read_as(const il_csv_column *column, int reading, const char *value,
                        int64_t *instant) {
    switch (reading) {
    case BOOLEAN: return il_csv_read_truth(value);
    case TIME: return il_csv_read_time(value);
    case DECIMAL_POINT: return read_scaled(column, value, '.');
    case DECIMAL_COMMA: return read_scaled(column, value, ',');
    case ISO_DATE: return il_csv_read_iso(value, instant);
    case STATED_DATE: return il_csv_read_date(value, column->style->date_format, instant);
    default: return il_csv_read_date(value, date_formats[reading - FIRST_FORMAT], instant);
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
static bool narrow_to_value(il_csv_column *column, const char *value, int line) {
    bool is_first_grouped = false;
    for (uint32_t left = column->readings; left; left &= left - 1) {
        int64_t instant = 0;
        const int reading = first_of(left);
        const unsigned traits = read_as(column, reading, value, &instant);
        if (!traits || (traits & column->forbidden)) column->readings &= ~BIT(reading);
        is_first_grouped |= traits & ~column->traits[reading] & IS_GROUPED;
        column->traits[reading] |= traits;
        if (!(traits & IS_FINE) || column->finest) continue;
        column->finest = value;
        column->finest_line = line;
    }
    return is_first_grouped || !column->readings || column->fitting == 0;
}

static bool looks_typed(const char *value) {
    int64_t instant = 0;
    const unsigned number = il_csv_read_number(value, '.');
    return (number && !(number & IS_CODE)) || il_time_parse(value, &instant);
}

static bool is_none(const il_csv_column *column, const char *value) {
    const il_value *nulls = column->style->nulls;
    if (!nulls) return il_csv_stands_for_none(value);
    for (size_t i = 0; i < il_size(nulls); i++) {
        const char *listed = il_text(il_at(nulls, i)); /* YAML reads a bare null as no text */
        if (il_equal_nocase(value, listed ? listed : "null")) return true;
    }
    return !*value;
}

void il_csv_column_see(il_csv_column *column, const char *value, int line) {
    if ((column->is_stated && !column->readings) || is_none(column, value)) return;
    if (!column->readings) {
        *(looks_typed(value) ? &column->fitting : &column->misfitting) += 1;
        return;
    }
    if (narrow_to_value(column, value, line)) {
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
    const bool would_alter = (traits & IS_CODE) || ((traits & IS_LONG) && (traits & HAS_MARK));
    column->readings = BIT(reading);
    if (!column->is_stated && would_alter) {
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
    if (column->traits[reading] & HAS_ZONE)
        column->type = "TIMESTAMP WITH TIME ZONE";
    else if (column->traits[reading] & IS_FINE)
        column->type = "TIMESTAMP_NS";
}

static void doubt_precision(il_csv_column *column) {
    const bool keeps_it = il_equal(column->type, "TIMESTAMP_NS") ||
                          (column->is_stated && (column->readings & NUMBERS));
    if (!column->finest || !column->readings || column->doubt || keeps_it) return;
    column->doubt = IL_CSV_ROUNDED;
    column->example = column->finest;
    column->example_line = column->finest_line;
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
    doubt_precision(column);
}

bool il_csv_column_is_padded(const il_csv_column *column) {
    return !column->is_stated && (column->readings & NUMBERS) &&
           (column->traits[first_of(column->readings)] & IS_PADDED);
}

const char *il_csv_column_fault(il_arena *arena, const il_csv_column *column, const char *name) {
    static const char *const faults[] = {
        [IL_CSV_MIXED] = "makes text of",
        [IL_CSV_PUNCTUATED] = "is read as text in",
        [IL_CSV_ROUNDED] = "loses its last digits in",
        [IL_CSV_MISFIT] = "does not fit the type of",
        [IL_CSV_TWO_NUMBERS] = "can be read as two different numbers in",
        [IL_CSV_TWO_DATES] = "can be read as two different dates in",
    };
    return il_format(arena, "\"%.80s\" %s the column \"%s\"%s", column->example,
                     faults[column->doubt], name,
                     column->is_stated ? il_format(arena, ", which is %s", column->type) : "");
}

const char *il_csv_column_clean(il_arena *arena, const il_csv_column *column, const char *value) {
    if (!column->readings && column->style->nulls) return is_none(column, value) ? NULL : value;
    if (!column->readings) return *value && !il_equal(value, "\\N") ? value : NULL;
    if (is_none(column, value)) return NULL;
    const int reading = first_of(column->readings);
    if (reading == BOOLEAN) return il_csv_is_true(value) ? "true" : "false";
    if (reading == TIME || !strpbrk(value, "0123456789")) return value;
    if (BIT(reading) & NUMBERS)
        return il_csv_clean_number(arena, value, reading == DECIMAL_POINT ? '.' : ',');
    int64_t instant = 0;
    read_as(column, reading, value, &instant);
    char *clean = il_time_format(arena, instant);
    if (il_equal(column->type, "TIMESTAMP_NS")) {
        const char *digits = NULL;
        const size_t count = il_csv_fraction_of_second(value, &digits);
        return il_format(arena, "%.*s.%.*s0", (int)strcspn(clean, ".Z"), clean, (int)count, digits);
    }
    if (!(column->traits[reading] & (IS_PAST_MIDNIGHT | HAS_ZONE))) *strchr(clean, 'T') = '\0';
    return clean;
}
