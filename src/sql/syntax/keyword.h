/* The words that shape a query. A word is a keyword only where the parser takes it for one. */
#ifndef IL_SQL_SYNTAX_KEYWORD_H
#define IL_SQL_SYNTAX_KEYWORD_H

#include "sql/dialect.h"

typedef enum il_keyword_trait {
    IL_CLAUSE = 1 << 0,  /* ends an expression, and is no alias */
    IL_JOINING = 1 << 1, /* goes on after a table, and is no alias for it */
    IL_INFIX = 1 << 2,   /* stands between operands */
    IL_PREFIX = 1 << 3,  /* stands before an operand */
    IL_POSTFIX = 1 << 4, /* stands after an operand, and is part of it */
    IL_CONSTANT = 1 << 5,
    IL_MODIFIER = 1 << 6, /* follows a whole expression, and no operand follows it: DESC */
    IL_UNIT = 1 << 7,     /* of an interval */
    IL_SPELT = 1 << 8,    /* a type or unit that DuckDB spells its own way in column names */
    IL_OPTIONAL = 1 << 9, /* a keyword only in the dialects that list it */
} il_keyword_trait;

/* clang-format off */
#define IL_KEYWORDS(X)                                                                             \
    X(AS, IL_CLAUSE) X(EXCEPT, IL_CLAUSE) X(FETCH, IL_CLAUSE) X(FOR, IL_CLAUSE) X(FROM, IL_CLAUSE) \
    X(GROUP, IL_CLAUSE) X(HAVING, IL_CLAUSE) X(INTERSECT, IL_CLAUSE) X(INTO, IL_CLAUSE)            \
    X(LIMIT, IL_CLAUSE) X(MINUS, IL_CLAUSE | IL_OPTIONAL) X(OFFSET, IL_CLAUSE) X(ON, IL_CLAUSE)    \
    X(ORDER, IL_CLAUSE) X(QUALIFY, IL_CLAUSE | IL_OPTIONAL) X(SELECT, IL_CLAUSE)                   \
    X(UNION, IL_CLAUSE) X(USING, IL_CLAUSE) X(WHERE, IL_CLAUSE) X(WINDOW, IL_CLAUSE)               \
    X(WITH, IL_CLAUSE)                                                                             \
                                                                                                   \
    X(ANTI, IL_JOINING | IL_OPTIONAL) X(ASOF, IL_JOINING | IL_OPTIONAL)                            \
    X(CROSS, IL_JOINING) X(FULL, IL_JOINING) X(INNER, IL_JOINING) X(JOIN, IL_JOINING)              \
    X(LATERAL, IL_JOINING) X(LEFT, IL_JOINING) X(NATURAL, IL_JOINING) X(OUTER, IL_JOINING)         \
    X(PIVOT, IL_JOINING | IL_OPTIONAL) X(POSITIONAL, IL_JOINING | IL_OPTIONAL)                     \
    X(RIGHT, IL_JOINING) X(SEMI, IL_JOINING | IL_OPTIONAL) X(TABLESAMPLE, IL_JOINING)              \
    X(UNPIVOT, IL_JOINING | IL_OPTIONAL)                                                           \
                                                                                                   \
    X(AND, IL_INFIX) X(BETWEEN, IL_INFIX | IL_PREFIX) X(DIV, IL_INFIX | IL_OPTIONAL)               \
    X(ELSE, IL_INFIX) X(ESCAPE, IL_INFIX) X(GLOB, IL_INFIX | IL_OPTIONAL) X(ILIKE, IL_INFIX)       \
    X(IN, IL_INFIX) X(IS, IL_INFIX) X(LIKE, IL_INFIX) X(OR, IL_INFIX) X(OVERLAPS, IL_INFIX)        \
    X(REGEXP, IL_INFIX | IL_OPTIONAL) X(RLIKE, IL_INFIX | IL_OPTIONAL) X(THEN, IL_INFIX)           \
    X(WHEN, IL_INFIX | IL_PREFIX)                                                                  \
                                                                                                   \
    X(ALL, IL_PREFIX) X(ANY, IL_PREFIX) X(ARRAY, IL_PREFIX | IL_OPTIONAL)                          \
    X(ASYMMETRIC, IL_PREFIX | IL_OPTIONAL) X(BOTH, IL_PREFIX) X(CASE, IL_PREFIX)                   \
    X(DISTINCT, IL_PREFIX) X(LEADING, IL_PREFIX) X(NOT, IL_PREFIX | IL_POSTFIX) X(SOME, IL_PREFIX) \
    X(SYMMETRIC, IL_PREFIX | IL_OPTIONAL) X(TRAILING, IL_PREFIX)                                   \
    X(VARIADIC, IL_PREFIX | IL_OPTIONAL)                                                           \
                                                                                                   \
    X(END, IL_POSTFIX) X(EXPORT_STATE, IL_POSTFIX | IL_OPTIONAL)                                   \
    X(ISNULL, IL_POSTFIX | IL_OPTIONAL) X(NOTNULL, IL_POSTFIX | IL_OPTIONAL)                       \
    X(FALSE, IL_CONSTANT) X(NULL, IL_CONSTANT | IL_POSTFIX) X(TRUE, IL_CONSTANT)                   \
                                                                                                   \
    X(ASC, IL_MODIFIER) X(CURRENT, IL_MODIFIER) X(DESC, IL_MODIFIER) X(EXCLUDE, IL_MODIFIER)       \
    X(FIRST, IL_MODIFIER) X(FOLLOWING, IL_MODIFIER) X(LAST, IL_MODIFIER) X(NEXT, IL_MODIFIER)      \
    X(NO, IL_MODIFIER) X(NULLS, IL_MODIFIER) X(ONLY, IL_MODIFIER) X(OTHERS, IL_MODIFIER)           \
    X(PERCENT, IL_MODIFIER) X(PRECEDING, IL_MODIFIER) X(ROW, IL_MODIFIER) X(TIES, IL_MODIFIER)     \
                                                                                                   \
    X(CENTURY, IL_UNIT) X(CENTURIES, IL_UNIT) X(DAY, IL_UNIT | IL_SPELT) X(DAYS, IL_UNIT)          \
    X(DECADE, IL_UNIT) X(DECADES, IL_UNIT) X(HOUR, IL_UNIT | IL_SPELT) X(HOURS, IL_UNIT)           \
    X(MICROSECOND, IL_UNIT) X(MICROSECONDS, IL_UNIT) X(MILLENNIUM, IL_UNIT) X(MILLENNIA, IL_UNIT)  \
    X(MILLISECOND, IL_UNIT) X(MILLISECONDS, IL_UNIT) X(MINUTE, IL_UNIT | IL_SPELT)                 \
    X(MINUTES, IL_UNIT) X(MONTH, IL_UNIT | IL_SPELT) X(MONTHS, IL_UNIT) X(QUARTER, IL_UNIT | IL_SPELT) \
    X(QUARTERS, IL_UNIT) X(SECOND, IL_UNIT | IL_SPELT) X(SECONDS, IL_UNIT) X(WEEK, IL_UNIT | IL_SPELT) \
    X(WEEKS, IL_UNIT) X(YEAR, IL_UNIT | IL_SPELT) X(YEARS, IL_UNIT)                                \
                                                                                                   \
    X(BIGINT, IL_SPELT) X(BOOLEAN, IL_SPELT) X(DECIMAL, IL_SPELT) X(FLOAT, IL_SPELT)               \
    X(INT, IL_SPELT) X(INTEGER, IL_SPELT) X(NUMERIC, IL_SPELT) X(REAL, IL_SPELT)                   \
    X(SMALLINT, IL_SPELT) X(TIMESTAMP, IL_SPELT) X(VARCHAR, IL_SPELT)                              \
                                                                                                   \
    X(AT, 0) X(BY, 0) X(CAST, 0) X(CLUSTER, IL_OPTIONAL) X(COLLATE, 0) X(COLUMNS, IL_OPTIONAL)     \
    X(COUNT, 0) X(CUBE, 0) X(CYCLE, 0) X(DELETE, 0) X(DESCRIBE, IL_OPTIONAL)                       \
    X(DISTRIBUTE, IL_OPTIONAL) X(EXTRACT, 0) X(FILTER, 0) X(GROUPING, 0) X(GROUPS, 0) X(IF, 0)     \
    X(IGNORE, 0) X(INCLUDE, 0) X(INSERT, 0) X(INTERVAL, IL_SPELT) X(KEY, 0) X(LAMBDA, IL_OPTIONAL) \
    X(MAP, 0) X(MATERIALIZED, 0) X(MERGE, 0) X(NAME, 0) X(OF, 0) X(ORDINALITY, 0) X(OVER, 0)       \
    X(PARTITION, 0) X(PIVOT_LONGER, IL_OPTIONAL) X(PIVOT_WIDER, IL_OPTIONAL) X(PLACING, 0)         \
    X(PRECISION, 0) X(RANGE, 0) X(RECURRING, IL_OPTIONAL) X(RECURSIVE, 0)                          \
    X(RENAME, IL_OPTIONAL) X(REPEATABLE, 0) X(REPLACE, IL_OPTIONAL) X(RESPECT, 0)                  \
    X(ROLLUP, 0) X(ROWS, 0) X(SAMPLE, 0) X(SEARCH, 0) X(SETS, 0) X(SHOW, IL_OPTIONAL)              \
    X(SIMILAR, 0) X(SORT, IL_OPTIONAL) X(SUMMARIZE, IL_OPTIONAL)                                   \
    X(SYSTEM_TIME, IL_OPTIONAL) X(SYSTEM_VERSION, IL_OPTIONAL) X(TABLE, 0) X(TIME, IL_SPELT) X(TO, 0) \
    X(TRIM, 0) X(TRY_CAST, 0) X(UNBOUNDED, 0) X(UNKNOWN, 0) X(UPDATE, 0) X(VALUE, 0) X(VALUES, 0)  \
    X(VARYING, 0) X(VERSION, 0) X(VIEW, IL_OPTIONAL) X(WITHIN, 0) X(WITHOUT, 0) X(ZONE, 0)
/* clang-format on */

typedef enum il_keyword {
    IL_NO_KEYWORD,
#define IL_KEYWORD_ID(name, traits) IL_KW_##name,
    IL_KEYWORDS(IL_KEYWORD_ID)
#undef IL_KEYWORD_ID
} il_keyword;

il_keyword il_keyword_find(const il_dialect *dialect, const char *word, size_t length);

extern const uint16_t il_keyword_traits[];
/* Whether it has any of them. */
static inline bool il_keyword_has(il_keyword keyword, unsigned traits) {
    return il_keyword_traits[keyword] & traits;
}

#endif
