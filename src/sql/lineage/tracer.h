/* What the parts of column lineage share. */
#ifndef IL_SQL_LINEAGE_TRACER_H
#define IL_SQL_LINEAGE_TRACER_H

#include "sql/lineage/blend.h"
#include "sql/syntax/tree.h"

/* Follows one column by its name, for a change of that name. */
typedef struct il_tracking {
    const char *name, *new_name;
    uint32_t named_at;  /* if the query names it itself; otherwise inputs have it as `tracked` */
    bool *meant, *seen; /* by token: a name that means it; the start of a path that was resolved */
    bool in_doubt;
} il_tracking;

typedef struct il_tracer {
    il_effort effort;
    const il_tree *tree;
    const il_rowset *const *inputs; /* by reference */
    const il_rowset **ctes;         /* by il_with.index */
    il_blend mentions;
    il_buf spelling;          /* reused */
    struct il_sight *sights;  /* by il_select.index, if they are wanted */
    il_tracking *tracking;    /* or NULL */
    struct il_noting *noting; /* for sql/names.h; or NULL */
} il_tracer;

static inline il_attribute il_name_column(const il_tracer *tracer, const char *name, uint32_t token,
                                          const il_flow *flow) {
    return (il_attribute){IL_NAMED, name, flow, .named_at = token,
                          .tracked = tracer->tracking && tracer->tracking->named_at == token};
}

/* A FROM item. */
typedef struct il_binding {
    const il_rowset *rowset;
    const char *name, *schema; /* or NULL */
    bool aliased, filters;
} il_binding;

/* What was found out about a SELECT, for an analysis that builds on lineage. */
typedef struct il_sight {
    const il_select *select;
    const il_binding *bindings; /* by its FROM items */
    const il_rowset *output;
    il_map merged;
    const struct il_sight *outer;
    size_t outer_bindings; /* how many of the outer one's it can name */
} il_sight;

/* A column that `*` gives. */
typedef struct il_starred {
    il_attribute column;
    const char *table;
} il_starred;

typedef IL_VEC(il_starred) il_starred_list;

/* What names mean in one SELECT. */
typedef struct il_scope {
    il_tracer *tracer;
    struct il_scope *outer;
    size_t depth;
    const il_select *select;
    IL_VEC(il_binding) bindings;
    il_starred_list starred; /* filled only if something needs it */
    il_map merged;           /* the names in USING */
    il_map aliases;          /* of the items so far */
    il_map windows;
    bool in_join;       /* the right side of a semi join can be named */
    bool in_arguments;  /* of a table function */
    bool aliases_first; /* as in ORDER BY */
    bool in_lone_key;   /* and the name is all of the key */
    bool aggregates;
    il_blend rows;
} il_scope;

/* What an expression turned out to be. */
typedef struct il_reading {
    const il_flow *flow;
    const char *name;  /* the one that a lone column gives its item, or NULL */
    bool aggregates;   /* it calls an aggregate */
    bool bare;         /* it may name a column outside one */
    bool varies;       /* it surely does, and the column comes from a table */
    bool decides_rows; /* it calls a function that may aggregate, or give several rows */
    bool spreads;
    bool names_itself; /* it reads a column that has the item's own name */
    bool tracked;      /* it is a lone column, and the one that is tracked */
} il_reading;

typedef struct il_mention {
    il_span path;
    bool local; /* it may be a lambda's parameter */
    bool in_aggregate;
} il_mention;

/* What a mention turned out to name. */
typedef struct il_meaning {
    uint32_t token, named_at; /* the column's name in the path; and as in il_attribute */
    const il_flow *flow;
    bool is_unknown, may_be_parameter;
} il_meaning;

void il_note_meaning(const il_scope *scope, il_span path, il_meaning meaning);

/* `inputs` may have NULLs, as for il_lineage_trace. */
il_tracer il_tracer_new(const il_tree *tree, const il_query *query, const il_rowset *const *inputs,
                        bool digests);

il_scope il_scope_new(il_tracer *tracer, il_scope *outer, const il_select *select);
void il_scope_add_alias(il_scope *scope, const il_attribute *column, const il_reading *reading);
/* Sets `flow` and `name`. */
il_reading il_resolve_mention(il_scope *scope, il_mention mention);
/* Whether the first `count` names of the path can stand for this FROM item. */
bool il_names_binding(const il_tracer *tracer, il_span path, uint32_t count,
                      const il_binding *binding);
/* Tells the columns of one FROM item from those of another. */
void il_blend_place(il_blend *blend, const il_scope *scope, size_t binding);
/* The span's text, less its subqueries. */
void il_blend_tokens(il_blend *blend, il_tracer *tracer, il_span span);

/* `alias` is the token that names the item, or 0. */
il_reading il_read_expression(il_scope *scope, il_span span, uint32_t alias);

void il_trace_from(il_scope *scope);
/* The columns of one FROM item, as a star gives them. */
il_starred_list il_binding_columns(il_scope *scope, size_t index);
/* The rowset under a list of column aliases. */
const il_rowset *il_rename_columns(il_tracer *tracer, const il_rowset *rowset,
                                   il_name_tokens names);
/* Adds what the star gives to `output`. `item` is NULL for the star that FROM alone implies. */
void il_trace_star(il_scope *scope, const il_item *item, il_rowset *output);

/* `ordering` is the statement whose ORDER BY belongs to this SELECT, or NULL. */
il_rowset *il_trace_select(il_tracer *tracer, il_scope *outer, const il_select *select,
                           const il_statement *ordering);
/* The columns that the numbers in a key of GROUP BY or ORDER BY may stand for. */
void il_blend_positions(il_blend *blend, const il_tree *tree, il_span key, const il_rowset *output);
il_rowset *il_trace_values(il_scope *scope);
il_rowset *il_trace_statement(il_tracer *tracer, il_scope *outer, const il_statement *statement);

#endif
