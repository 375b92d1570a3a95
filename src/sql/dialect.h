/* All that differs in how the engines read and spell SQL, as one row per dialect. The rows are in
 * src/engine/<name>/rows.c, and tests/c/test_dialects.c checks that each is complete. */
#ifndef IL_SQL_DIALECT_H
#define IL_SQL_DIALECT_H

#include "base/text.h"
#include "sql/registry.h"

struct il_sql;

/* What the lexer and the parser take beyond standard SQL. */
typedef struct il_syntax {
    const char *const *keywords;  /* those of syntax/keyword.h's IL_OPTIONAL that it has */
    const char *const *operators; /* longest first; NULL for any run of signs, as in Postgres */
    /* Words that follow a table and are no alias. The first stand before the alias, with brackets,
     * and read the table's past. Either list may be NULL. */
    const char *const *past_words, *const *table_words;
    bool unicode_spaces;     /* they come with pasted text, and count as white space */
    bool number_suffixes;    /* 1L, 2.5BD */
    bool raw_strings;        /* r'\d' and x'0f', in place of E'', B'', N'' and U&'' */
    bool dollar_strings;     /* $tag$text$tag$ */
    bool strings_continue;   /* a line end between two strings makes them one */
    bool comments_continue;  /* a backslash carries a line comment on */
    bool flat_comments;      /* a block comment ends at the first closing mark */
    bool slash_comments;     /* two slashes start a line comment */
    bool few_reserved_words; /* `offset` and `window` can be columns and tables */
    bool bare_values;        /* VALUES 1, 2 */
    bool angle_types;        /* array<int> */
    bool colon_paths;        /* column:field */
    bool prefix_aliases;     /* total: a + b */
    bool positions;          /* #2 */
    bool chained_calls;      /* x.f() is f(x) */
    bool file_tables;        /* FROM 'orders.csv' */
    bool pivot_statements;   /* PIVOT, UNPIVOT and DESC start a query */
    bool inheritance;        /* FROM ONLY t, FROM t * */
    bool versions_at;        /* t AT (VERSION => 1) */
    bool versions_as_of;     /* t VERSION AS OF 1 and t WITH (options), before its alias */
    bool samples_first;      /* TABLESAMPLE stands before the alias too */
    bool bare_samples;       /* t SAMPLE (10) */
    bool stages;             /* FROM @files */
} il_syntax;

/* Functions with traits (sql/function.h) that they have in one dialect only. */
typedef struct il_function_group {
    unsigned traits;
    const char *const *names;
} il_function_group;

/* How names are resolved, and what a query's columns come to be called. */
typedef struct il_naming {
    bool folds; /* a name is lower case unless quoted, and quoted ones are exact */
    /* It folds to upper case instead. Tables keep lower-case names within Interlace, and %T turns
     * them; columns have the names that the engine gives. */
    bool upper_case;
    bool cuts_long_names;       /* without a word */
    bool lower_case_tables;     /* what Interlace makes is named in lower case, */
    bool plain_tables;          /* and with only letters, digits and underscores */
    bool names_by_text;         /* a column without an alias is named by its expression's text */
    bool keeps_source_spelling; /* a selected column is spelt as its table has it */
    bool catalog_qualifies;     /* catalog.table.column, without the schema */
    bool qualified_excludes;    /* * EXCLUDE (t.a) is a table's column, never a struct's field */
    bool using_stays_in_place;  /* under *, the columns of USING do not move to the front */
    bool ctes_see_ahead;        /* under RECURSIVE, a CTE sees those after it */
    const char *values_prefix;  /* the columns of VALUES are this, */
    int values_from;            /* and a number that starts here */
} il_naming;

/* The types of a stream's fields. */
typedef enum il_field_type {
    IL_FIELD_INTEGER,
    IL_FIELD_DOUBLE,
    IL_FIELD_STRING,
    IL_FIELD_BOOLEAN,
    IL_FIELD_TIMESTAMP,
    IL_FIELD_JSON,
} il_field_type;

/* Types that cross between engines as plainer Arrow types. The first that fits translates one. */
typedef enum il_rich_type {
    IL_RICH_UUID,
    IL_RICH_PARSED_JSON,
    IL_RICH_JSON,
    IL_RICH_VARIANT,
    IL_RICH_ZONED_TIME,
    IL_RICH_BITS,
    IL_RICH_BIG_INTEGER,
} il_rich_type;

typedef struct il_typing {
    const char *fields[IL_FIELD_JSON + 1];
    const char *rich[IL_RICH_BIG_INTEGER + 1]; /* NULL where it has none */
    const char *const *system_columns;         /* names that no table's own column can have */
    bool timestamp_is_zoned;
    bool decimals_hold_nan;
    bool decimals_leave_as_text;
    bool literals_are_text;     /* '2020-01-02' does not take the type of what it meets */
    bool relative_times;        /* 'now' and 'today' are read as times */
    bool functions_repeat_rows; /* any function that makes rows can stand in a select list */
} il_typing;

/* How it says what strategies and checks need. Formats are il_sql_append's. */
typedef struct il_phrases {
    const char *text_type, *double_type, *timestamp_type, *zoned_type;
    const char *same;    /* %Q and %Q are equal or both NULL, in a form that joins by hashing */
    const char *matches; /* the text %Q has a match of the pattern %L */
    const char *microseconds; /* of the time %Q since 1970 */
    const char *row_hash;     /* a number of 64 bits for the values %Q, which can be summed */
    const char *elements;     /* a row for each element of the list %I */
    const char *list;         /* a value that is the list of the items %Q */
    /* See il_phrase_comparable. */
    const struct il_sql *(*comparable)(const struct il_sql *value, const char *type);

    /* The rest may be left out. */
    const char *nested_text, *binary_text; /* text that tells values of %Q apart; NULL: a cast */
    /* In place of those two and the cast, where the text depends on more of the type. */
    const struct il_sql *(*text)(const struct il_sql *value, const char *type);
    const char *same_text; /* as `same` for two texts, where only they can be joined by hashing */
    const char *md5;       /* of the text %Q, in lower-case hexadecimal; NULL: md5() */
    const char *time_spelling;   /* the ISO text %Q as a cast to a time takes it */
    const char *exact_text;      /* the text %Q without its collation */
    const char *incomparable[4]; /* types with these in their names have no equality */
    /* One statement that replaces the rows of %T that meet %Q, by %Q. NULL: a transaction does, or
     * else a MERGE. */
    const char *overwrite;
    const char *index; /* makes lookups in %T by %C cheap; NULL where scans already are */
    const char *too_long_to_index; /* the row's %C may not fit such an index */
    const char *analyze;           /* tells the planner about a new table %T */
    const char *position;          /* a row's place in its table; NULL where tables have no order */
    bool hash_skips_null, lacks_except_all;
    bool forgets_order; /* of a query that is put into brackets; see il_order_carry */
} il_phrases;

typedef struct il_dialect {
    const char *name, *title;     /* "postgres", as sqlglot has it; and "Postgres" */
    const char *const *relatives; /* dialects whose models its lexer splits for translation */
    char identifier_quote;
    bool backslash_escapes; /* in plain string literals */
    size_t longest_name;    /* in bytes */
    /* It is that of the DuckDB in this process, which reaches local files and holds every type. */
    bool is_embedded;
    il_syntax syntax;
    il_function_group functions[3];
    il_naming naming;
    il_typing typing;
    il_phrases phrases;
} il_dialect;

#define IL_DECLARE(name) extern const il_dialect il_##name;
IL_DIALECTS(IL_DECLARE)
#undef IL_DECLARE

#define IL_NUMBER(name) IL_DIALECT_NUMBER_##name,
enum { IL_DIALECTS(IL_NUMBER) IL_DIALECT_COUNT };
#undef IL_NUMBER

extern const il_dialect *const il_dialects[IL_DIALECT_COUNT];
size_t il_dialect_index(const il_dialect *dialect);
const il_dialect *il_dialect_find(const char *name); /* NULL when unknown */

/* What the engine makes of `name` without quotes. */
const char *il_folded(il_arena *arena, const il_dialect *dialect, const char *name);
/* What a column that Interlace names is called: in upper case, where only that can be read without
 * quotes. */
const char *il_own_name(il_arena *arena, const il_dialect *dialect, const char *name);
/* Letters, digits and underscores of ASCII, and no digit first. */
bool il_is_bare_name(const char *name);

/* `catalog` and `schema` may be NULL. */
typedef struct il_table {
    const char *catalog, *schema, *name;
} il_table;

/* The parts joined by dots, unquoted: for messages and map keys. */
char *il_table_label(il_arena *arena, const il_table *table);

#endif
