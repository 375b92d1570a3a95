/* What stands at a place in a file, where it is defined, and where it is used. */
#ifndef IL_EDITOR_SYMBOLS_H
#define IL_EDITOR_SYMBOLS_H

#include "editor/inquiry.h"
#include "sql/token.h"

typedef enum il_symbol_kind {
    IL_SYMBOL_NONE,
    IL_SYMBOL_MODEL,
    IL_SYMBOL_COLUMN,
    IL_SYMBOL_MACRO,
    IL_SYMBOL_VARIABLE,
    IL_SYMBOL_CTE,
    IL_SYMBOL_KEY,
} il_symbol_kind;

typedef struct il_symbol {
    il_symbol_kind kind;
    const char *name;
    il_extent extent;
    const il_model
        *model;          /* itself, or the one whose column it is; NULL for a query's own column */
    il_extent local;     /* where its own query gives the name, if it does */
    const il_flow *flow; /* of such a column */
    const struct il_key *key;
} il_symbol;

il_symbol il_symbol_at(il_inquiry *inquiry, const char *file, size_t offset);
il_extent il_symbol_definition(il_inquiry *inquiry, const il_symbol *symbol);
il_extents il_symbol_uses(il_inquiry *inquiry, const il_symbol *symbol);

/* What a model's query makes that column from; or NULL. */
const il_flow *il_column_flow(il_inquiry *inquiry, const il_model *model, const char *name);
/* The model whose column a flow merely copies, or NULL. It may change `name` to that column's. */
const il_model *il_copied_from(const il_inquiry *inquiry, const il_flow *flow, const char **name);
/* Whether a name is followed as in `WITH name(columns) AS MATERIALIZED (`. */
bool il_defines_cte(const il_sql *text, il_token name);
/* Its entry under `vars`, or NULL. */
const il_member *il_variable_find(const il_config *config, const char *name);

#endif
