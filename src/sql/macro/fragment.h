/* Macros as they are kept, and the pieces of SQL that an expansion walks. */
#ifndef IL_SQL_MACRO_FRAGMENT_H
#define IL_SQL_MACRO_FRAGMENT_H

#include "sql/macro.h"
#include "sql/syntax/tree.h"

typedef struct il_fragment {
    const il_tree *tree;
    uint32_t first; /* 1 in an expression, which is parsed behind a SELECT */
    bool *lambda_variable, *sees_outer_columns; /* by token */
    const il_from **from; /* by token: the table or function that starts there */
    il_map cte_names;
} il_fragment;

il_status il_fragment_parse(il_arena *arena, const il_sql *text, bool is_expression,
                            const il_fragment **fragment, il_error *err);
/* Whether the tokens bind as tightly as a name does. */
bool il_is_atom(const il_tree *tree, il_span span);
/* Whether this token is an OVER, or the count of count(*), outside any subquery. */
bool il_counts_rows(const il_fragment *fragment, uint32_t index);
/* The pieces between the commas of the brackets that open at this token. */
il_spans il_split_arguments(const il_tree *tree, il_arena *arena, uint32_t open);

/* Text in a macro's file, parsed when a dialect first needs it. */
typedef struct il_macro_text {
    const il_sql *sql; /* NULL when absent */
    const il_fragment *parsed[IL_DIALECT_COUNT];
} il_macro_text;

typedef struct il_macro_parameter {
    const char *name;
    const char *type; /* or NULL */
    il_macro_text fallback;
} il_macro_parameter;

typedef struct il_macro {
    const char *name;
    const il_sql *file;
    size_t offset;
    IL_VEC(il_macro_parameter) parameters;
    il_map parameters_by_name;
    size_t required;
    il_macro_text body;
    bool is_table;
    struct il_macro *overload; /* the next of the same name */
} il_macro;

#endif
