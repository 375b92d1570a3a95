/* What each column's name in a query stands for, and what else could stand there. Pure. */
#ifndef IL_SQL_NAMES_H
#define IL_SQL_NAMES_H

#include "sql/lineage.h"

/* Offsets are in the query's text, where no name starts at 0. */
typedef struct il_name {
    const char *text;
    size_t start;
    const il_flow *flow;
    size_t given_at;     /* where the query itself gives that name, or 0 */
    bool is_unknown;     /* all that it could belong to is known, and has no such column */
    const char *nearest; /* to one that is unknown; or NULL */
} il_name;

typedef IL_VEC(il_name) il_name_list;

/* Each list is empty if the query is opaque. */
typedef struct il_names {
    il_name_list mentions;
    il_name_list outputs; /* the named ones; `start` is 0 where a star passes one on */
    const il_rowset *output;
    il_name_list choices; /* the columns that the mention at the cursor could name */
    il_strings tables;    /* and the FROM items that it could start with */
    bool has_choices;
} il_names;

/* `inputs` are as for il_lineage_trace. `cursor` is where a name starts, or 0. */
il_names il_names_find(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                       size_t cursor);

#endif
