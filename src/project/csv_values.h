/* What the values of a CSV column mean: the one reading that fits them all. */
#ifndef IL_PROJECT_CSV_VALUES_H
#define IL_PROJECT_CSV_VALUES_H

#include "base/error.h"
#include "base/text.h"
#include "base/value.h"

/* What the author says of a file's spelling. */
typedef struct il_csv_style {
    const char *decimal, *date_format; /* or NULL */
    char separator;
    const il_value *nulls; /* all that stand for NULL, in any column; or NULL for the usual ones */
} il_csv_style;

typedef enum il_csv_doubt {
    IL_CSV_CLEAR,
    IL_CSV_MIXED,      /* it is text because of `example`, unlike most of its values */
    IL_CSV_PUNCTUATED, /* it is text, but `example` may be a number */
    IL_CSV_ROUNDED,    /* its type drops digits of `example` */
    IL_CSV_MISFIT,     /* `example` does not have the stated type */
    IL_CSV_TWO_NUMBERS,
    IL_CSV_TWO_DATES,
} il_csv_doubt;

typedef struct il_csv_column {
    const char *type; /* DuckDB's; it is given, or else il_csv_column_settle finds it */
    il_csv_doubt doubt;
    const char *example;
    int example_line;

    const il_csv_style *style;
    bool is_stated;
    unsigned forbidden;         /* traits */
    long scale;                 /* the decimal places that its type keeps */
    uint32_t readings;          /* those that fit so far */
    unsigned *traits;           /* by reading */
    size_t fitting, misfitting; /* values */
    const char *finest;         /* the first value with more digits than its type may keep */
    int finest_line;
} il_csv_column;

/* `type` may be NULL. Then show it each value, and settle it. */
il_csv_column il_csv_column_new(il_arena *arena, const il_csv_style *style, const char *type);
void il_csv_column_see(il_csv_column *column, const char *value, int line);
void il_csv_column_settle(il_csv_column *column);
/* Whether it has become numbers, some of which end in a zero that they will lose. */
bool il_csv_column_is_padded(const il_csv_column *column);
/* Says what the doubt is. */
const char *il_csv_column_fault(il_arena *arena, const il_csv_column *column, const char *name);
static inline bool il_csv_column_fails(const il_csv_column *column) {
    return column->doubt >= IL_CSV_MISFIT;
}
/* One of those values in the spelling of ISO and SQL. NULL where it stands for none. */
const char *il_csv_column_clean(il_arena *arena, const il_csv_column *column, const char *value);

#endif
