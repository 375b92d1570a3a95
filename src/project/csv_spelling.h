/* The ways in which one CSV value can be read. */
#ifndef IL_PROJECT_CSV_SPELLING_H
#define IL_PROJECT_CSV_SPELLING_H

#include "base/text.h"

enum il_csv_trait {
    FITS = 1 << 0,
    HAS_MARK = 1 << 1, /* a decimal mark or an exponent */
    IS_GROUPED = 1 << 2,
    IS_CODE = 1 << 3,  /* a number would not give it back: 007, +44, forty digits */
    IS_LOOSE = 1 << 4, /* a truth such as "no", which may as well be a word */
    HAS_TIME = 1 << 5,
    IS_PAST_MIDNIGHT = 1 << 6,
    HAS_ZONE = 1 << 7,
    IS_LONG = 1 << 8,   /* a whole number that a double may round */
    IS_PADDED = 1 << 9, /* its fraction ends in a zero */
    IS_FINE = 1 << 10,  /* it has more digits than a double, or than microseconds */
};

/* Each gives the value's traits, or 0 if it cannot be read that way. */
unsigned il_csv_read_truth(const char *value);
unsigned il_csv_read_number(const char *value, char decimal);
unsigned il_csv_read_time(const char *value);
unsigned il_csv_read_iso(const char *value, int64_t *instant);
/* What follows the date may be a time of day, on either clock. */
unsigned il_csv_read_date(const char *value, const char *format, int64_t *instant);

/* In a column of text these stay text: NA is also Namibia. */
bool il_csv_stands_for_none(const char *value);
bool il_csv_is_true(const char *value);
/* How many places after the mark it takes to hold a number unrounded. */
long il_csv_decimal_places(const char *value, char decimal);
/* The digits after the point in a time's seconds, without the zeros that end them. */
size_t il_csv_fraction_of_second(const char *value, const char **digits);
/* With a decimal point, and no groups. */
const char *il_csv_clean_number(il_arena *arena, const char *value, char decimal);

#endif
