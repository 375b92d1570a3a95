/* Which times of an incremental reader a changed input row can reach. Pure, and without a catalog.
 * Whatever is not positively understood reaches all of them. Rules are immutable, and safe to
 * share between threads. */
#ifndef IL_SQL_TIMELINE_H
#define IL_SQL_TIMELINE_H

#include "sql/lineage.h"

typedef enum il_spread {
    IL_SPREAD_NONE,  /* the time does not come from this table (a dimension): reopens nothing */
    IL_SPREAD_SAME,  /* only the reader's rows whose time is the rule's expression of that row */
    IL_SPREAD_LATER, /* those, and all later ones */
    IL_SPREAD_ALL,   /* any */
} il_spread;

/* How a row of some table bears on a reader's time. */
typedef struct il_time_rule {
    il_spread spread;
    il_strings columns;        /* that the time is made from; may be empty under NONE and ALL */
    const il_dialect *dialect; /* of the expression; NULL for a lone column */
    bool possible;      /* the columns may be another table's; if this one lacks them, it is NONE */
    il_strings absent;  /* names that were taken to be no columns of it; if one is, it is ALL */
    const char *digest; /* equal for rules that mean the same, across runs and machines */
    const struct il_formula *formula;
} il_time_rule;

/* SAME, for a lone column. */
const il_time_rule *il_time_rule_of(il_arena *arena, const char *column);
/* NONE or ALL, with no columns. */
const il_time_rule *il_time_rule_blind(il_arena *arena, il_spread spread);
/* For SAME and LATER: appends the expression over unqualified columns. spellings[i] is how the
 * table really spells columns[i]. */
void il_time_rule_write(il_sql *out, const il_time_rule *rule, il_strings spellings);

typedef struct il_time_path {
    const il_time_rule *rule;
    size_t reference; /* in query->references, unless `from` is set */
    const char *from; /* a FROM item that reads literal files, without its alias */
    il_strings files; /* the paths and globs of that item, as in il_query.files */
} il_time_path;

typedef IL_VEC(il_time_path) il_time_paths;

/* `wanted` is over the query's output columns, and inputs are as for il_lineage_trace. Every
 * reference and every file item gets at least one path; a changed row reaches what any of them
 * says. The results live in `arena`. */
il_time_paths il_time_trace(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                            const il_time_rule *wanted);

#endif
