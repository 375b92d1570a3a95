/* The steps from a tree to an il_query. What they keep goes into `arena`. */
#ifndef IL_SQL_FACTS_H
#define IL_SQL_FACTS_H

#include "sql/query.h"
#include "sql/syntax/tree.h"

/* Sets `files`, `quoted`, `unobservable`, `is_volatile` and `reads_stage`. */
void il_find_inputs(il_arena *arena, const il_tree *tree, il_query *query);

/* The literal paths and globs of one FROM item that is no table. */
il_strings il_find_files(il_arena *arena, const il_tree *tree, const il_from *from);

/* Whether this token brings in the clock, chance or the session. */
bool il_is_volatile(const il_tree *tree, uint32_t index);

/* Whether this name is one by which the engine tells where a row is stored: rowid, ctid. */
bool il_is_row_address(const il_tree *tree, uint32_t index);

/* What in the text alone keeps its columns from being followed, or NULL. */
const char *il_why_opaque(const il_tree *tree);

/* Appends the tokens in the one spelling that all texts of the same meaning share. */
void il_spell_tokens(il_buf *out, const il_tree *tree, il_span span);

typedef enum il_edit_kind {
    IL_EDIT_TABLE,
    IL_EDIT_ALIAS,     /* gives the new table the name that the old one had */
    IL_EDIT_QUALIFIER, /* raw.orders.id loses its schema */
    IL_EDIT_NAME,      /* keeps the name of a column, if what lies after `since` was edited */
    IL_EDIT_PIVOT,     /* the start of an inner WITH that a PIVOT statement can see */
} il_edit_kind;

/* Puts `text` in the place of bytes [start, end), if its reference is replaced. */
typedef struct il_edit {
    il_edit_kind kind;
    uint32_t start, end;
    uint32_t reference, since;
    const char *text;
    const char *catalog; /* as in il_qualifier */
} il_edit;

typedef enum il_opening {
    IL_OPENS_PLAIN,
    IL_OPENS_WITH,
    IL_OPENS_RECURSIVE,
    IL_OPENS_CLOSED,  /* no WITH can stand before it */
    IL_OPENS_SUMMARY, /* nor is it a query until it has brackets */
} il_opening;

typedef struct il_query_edits {
    IL_VEC(il_edit) list; /* in text order */
    il_opening opening;
    size_t first_cte;     /* where further CTEs can join its WITH */
    il_strings cte_names; /* kept only beside an IL_EDIT_PIVOT */
} il_query_edits;

il_query_edits *il_find_edits(il_arena *arena, const il_tree *tree);

/* A dotted path that names a column through an unaliased table. */
typedef struct il_qualifier {
    il_span span; /* the part that names the table */
    size_t reference;
    const char *catalog; /* it names the table only if this is the engine's catalog; or NULL */
} il_qualifier;

typedef struct il_qualifiers {
    IL_VEC(il_qualifier) found;
    bool *clashes; /* by reference: its last name alone would not single it out */
} il_qualifiers;

il_qualifiers il_find_qualifiers(const il_tree *tree);

#endif
