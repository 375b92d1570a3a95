/* Column lineage: which input columns make each value of a query, and which decide what rows it
 * has. Pure, and without a catalog, so a rowset may have columns whose names are not known.
 * Where a name could mean several things, all of them count. */
#ifndef IL_SQL_LINEAGE_H
#define IL_SQL_LINEAGE_H

#include "base/map.h"
#include "sql/query.h"

#define IL_EVERY_COLUMN "*"

typedef struct il_origin {
    const char *table;
    const char *column; /* NULL only under IL_UNLISTED: for each column, the one of its name */
    bool possible;      /* the name may well belong to something else */
} il_origin;

typedef IL_VEC(il_origin) il_origins;

/* How a column's values, or a rowset's rows, come about. If the rows of two rowsets have the
 * same digest, they pair off so that columns with the same digest hold the same values. */
typedef struct il_flow {
    il_origins origins; /* sorted, without repeats */
    const char *digest; /* NULL unless digests were asked for */
    bool unstable;      /* it may come out differently each time: random(), LIMIT with no order */
    bool computed;      /* some of its values are no plain copies of an origin's */
} il_flow;

typedef enum il_attribute_kind {
    IL_NAMED,
    IL_UNNAMED,  /* one column, which the engine names */
    IL_UNLISTED, /* any number of columns, as in a file */
} il_attribute_kind;

typedef struct il_attribute {
    il_attribute_kind kind;
    const char *name; /* of an unnamed one, its text; of unlisted ones, IL_EVERY_COLUMN */
    const il_flow *flow;
    il_strings hidden; /* names that are not among the unlisted ones */
    bool spreads;      /* it may be several columns: unnest() of a struct */
    /* For sql/rename.h. Stars and set operations hand these on with the name. */
    uint32_t named_at; /* the token that gave it its name, or 0 */
    bool tracked;
    size_t position; /* among the rowset's columns */
} il_attribute;

typedef struct il_rowset {
    IL_VEC(const il_attribute *) columns;
    const il_flow *rows;
    il_map by_name;
    IL_VEC(const il_attribute *) nameless; /* those that are not IL_NAMED */
    bool loose;                            /* the columns' positions are not known */
} il_rowset;

il_rowset *il_rowset_new(il_arena *arena, const il_flow *rows);
/* A repeated name becomes IL_UNNAMED. */
void il_rowset_add(il_rowset *rowset, il_attribute column);
/* A column of `table`, for a rowset that queries read. Of its flow, if any, it keeps `unstable`. */
void il_rowset_add_stored(il_rowset *rowset, const char *table, il_attribute column,
                          const char *digest);
/* A table of which only the name is known. */
il_rowset *il_rowset_unknown(il_arena *arena, const char *table, const char *digest);
/* What makes the column of this name, listed or not. NULL if there can be none. */
const il_flow *il_rowset_flow(il_arena *arena, const il_rowset *rowset, const char *name);

typedef struct il_lineage {
    il_rowset *output;
    const il_flow *mentions; /* every column that the query names, whether or not it matters */
    const char *opaque; /* why all of the output counts as made from all of the input, or NULL */
} il_lineage;

/* inputs[i] is what references[i] names; NULL for a table that is no model. */
il_lineage il_lineage_trace(il_arena *arena, const il_query *query, const il_rowset *const *inputs,
                            bool digests);
/* For what cannot be looked into. `digest` stands for its definition. */
il_lineage il_lineage_opaque(il_arena *arena, const il_rowset *const *inputs, size_t count,
                             const char *digest, const char *reason);

#endif
