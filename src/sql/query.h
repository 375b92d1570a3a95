/* What a query reads, and the same query reading something else. Pure: text in, facts out.
 * A parsed query is immutable, and safe to share between threads. */
#ifndef IL_SQL_QUERY_H
#define IL_SQL_QUERY_H

#include "sql/builder.h"

enum { IL_MAX_SQL_DEPTH = 1000 };

/* A table name that is not a CTE in scope. Absent parts are NULL; quotes are removed. */
typedef struct il_reference {
    il_table table;
    size_t start, end; /* in the query's text */
} il_reference;

/* A query that the engine makes from an argument: query('FROM x'), query_table('x'). */
typedef struct il_quoted_query {
    const char *text;
    size_t start;
} il_quoted_query;

typedef struct il_query {
    const il_sql *text;
    size_t start, end; /* from the first token to the last, less any trailing semicolon */
    IL_VEC(il_reference) references; /* in text order, one for each mention */
    il_strings files;                /* literal paths and globs: FROM 'x.csv', read_parquet(...) */
    IL_VEC(il_quoted_query) quoted;
    il_strings output_names; /* none unless its select list spells out every one */
    /* Its rows can change while its references and files stay the same: now(), random(), a sample,
     * a URL, a computed path, a table function that is not known to be pure. */
    bool unobservable;
    bool is_volatile; /* it is unobservable by its own text, and not only by what it reads */
    bool reads_stage; /* FROM @files, or a text that may name one */
    const char *token_digest; /* the same for texts that differ only in formatting */
    struct il_query_edits *edits;
} il_query;

/* Fails on no query, a second statement, a statement that is no query, an unclosed string, comment
 * or bracket, and nesting past the limit. Other syntax is left for the engine to judge. */
il_status il_query_parse(il_arena *arena, const il_sql *text, il_query **query, il_error *err);

/* Whether its values, or which rows it has, can depend on the order in which its inputs' rows
 * arrive, the rounding of floating-point sums aside. In doubt they can. Parses the text again. */
bool il_query_needs_order(const il_query *query);
/* Whether its outermost statement has ORDER BY. Parses the text again. */
bool il_query_is_ordered(const il_query *query);

/* These two do nothing unless the dialect `forgets_order`. The first gives `outer`, which selects
 * from `inner`, the ORDER BY of that, if all its keys are among the columns `names`. A key is
 * written as `prefix` and its column's number. */
void il_order_carry(il_sql *outer, const il_sql *inner, il_strings names, const char *prefix);
/* The query with a LIMIT beside its ORDER BY, unless it has one, or `limit` is 0. */
const il_sql *il_order_limit(il_arena *arena, const il_sql *query, int64_t limit);

/* The query up to the end of one of its outermost CTEs, selecting from that; its references are the
 * first of the query's. NULL if it has no such CTE, and then `names` has those that it has. */
const il_sql *il_query_until_cte(il_arena *arena, const il_query *query, const char *name,
                                 il_strings *names);

/* A query to be placed before another as `name AS (body)`. It can read those that come before it.
 * `name` is one that no user writes. */
typedef struct il_cte {
    const char *name;
    const il_sql *body;
} il_cte;

/* Appends the query with references[i] replaced by tables[i], or left alone where that has no name,
 * and with `ctes` in scope. Qualified columns and output names keep their meaning. The text ends
 * at the query's last token, so it can be embedded. `catalog` is the engine's own, or NULL. */
void il_query_rewrite(il_sql *out, const il_query *query, const char *catalog,
                      const il_table *tables, const il_cte *ctes, size_t cte_count);

#endif
