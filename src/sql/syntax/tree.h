/* A query's structure: its clauses as spans of tokens, and what each word is for. Expressions have
 * no tree of their own. Syntax that the parser does not know is carried along, and marks what
 * holds it as opaque. For use inside src/sql. */
#ifndef IL_SQL_SYNTAX_TREE_H
#define IL_SQL_SYNTAX_TREE_H

#include "sql/syntax/keyword.h"
#include "sql/token.h"

typedef enum il_token_role {
    IL_ROLE_NONE,
    IL_ROLE_KEYWORD,
    IL_ROLE_FUNCTION,
    IL_ROLE_TYPE,     /* also a collation, and the part that extract() takes */
    IL_ROLE_COLUMN,   /* the first name of a dotted path in an expression */
    IL_ROLE_FIELD,    /* a name after a dot */
    IL_ROLE_LABEL,    /* a name being given: an alias, a struct's key, a named argument */
    IL_ROLE_TABLE,    /* part of a table's name */
    IL_ROLE_WINDOW,   /* a use of a named window */
    IL_ROLE_STAR,     /* but not the one in count(*) */
    IL_ROLE_POSITION, /* the # of #2 */
} il_token_role;

typedef struct il_lexeme {
    uint32_t start, end;
    /* Of an opening bracket, the index of its partner. Of the partner, when the brackets are a
     * subquery in an expression, 1 + its index in il_tree.subqueries. */
    uint32_t link;
    uint8_t kind, keyword, role;
    bool opens_query;
} il_lexeme;

/* Tokens [start, end). */
typedef struct il_span {
    uint32_t start, end;
} il_span;

typedef IL_VEC(il_span) il_spans;
/* Indexes of tokens that are names. No query starts with one, so 0 can stand for none. */
typedef IL_VEC(uint32_t) il_name_tokens;

typedef struct il_statement il_statement;

typedef struct il_named_span {
    il_span span;
    uint32_t name;
} il_named_span;

typedef IL_VEC(il_named_span) il_named_spans;

typedef struct il_star {
    il_span span; /* from the star to the end of its modifiers */
    il_spans excluded;
    il_named_spans replaced, renamed;
} il_star;

typedef struct il_item {
    il_span span; /* less the alias */
    uint32_t alias;
    const il_star *star; /* when the item is a star, qualified or not, and nothing else */
} il_item;

typedef struct il_with {
    uint32_t name;
    il_name_tokens columns;
    il_statement *body;
    size_t index;          /* among all the tree's CTEs */
    uint32_t visible_from; /* the first token that can name it */
    bool reads_itself;
    struct il_with *hidden; /* the outer CTE of the same name */
} il_with;

typedef enum il_from_kind {
    IL_FROM_TABLE,
    IL_FROM_CTE,
    IL_FROM_QUERY,
    IL_FROM_FUNCTION,
    IL_FROM_FILE,
} il_from_kind;

/* How a FROM item meets those before it. */
typedef struct il_joining {
    bool joined; /* by JOIN, not by a comma */
    bool natural;
    bool filters;                 /* SEMI and ANTI: it adds no columns */
    bool keeps_left, keeps_right; /* the rows of that side that match nothing */
    bool nearest;                 /* ASOF */
    il_name_tokens using;
    il_span on;
} il_joining;

typedef struct il_from {
    il_from_kind kind;
    il_span span;     /* the name, the path, or the function with its arguments */
    size_t reference; /* a table's index in il_tree.tables */
    const il_with *cte;
    const il_statement *query;
    uint32_t alias;
    uint32_t alias_place; /* the token before which an alias could go; 0 where none may */
    il_name_tokens columns;
    il_joining joining;
} il_from;

typedef IL_VEC(il_from *) il_froms;

typedef struct il_select {
    size_t index;          /* in il_tree.selects */
    il_span span;          /* the tokens that can name its FROM items */
    IL_VEC(il_item) items; /* none for VALUES */
    il_froms from;         /* with parenthesised joins flattened */
    il_spans conditions;   /* ON, WHERE, HAVING, QUALIFY */
    il_spans keys;         /* GROUP BY, DISTINCT ON */
    il_named_spans windows;
    il_span list, window_clause; /* the items; WINDOW with its definitions */
    il_span values;              /* the rows of VALUES */
    bool distinct, grouped, implicit_star;
    bool merges_columns; /* by USING or NATURAL */
    bool nests_joins;    /* so that `from` does not tell which items a join is between */
    const char *opaque;  /* what keeps its columns from being followed, or NULL */
} il_select;

/* A term of a set operation: a SELECT, or a statement in brackets. */
typedef struct il_term {
    il_select *select;
    const il_statement *nested;
    il_keyword operation; /* that joins it to the terms before */
    bool all, by_name;
} il_term;

struct il_statement {
    il_span span;
    IL_VEC(il_with *) ctes;
    IL_VEC(il_term) terms;
    il_spans order, limits;
};

typedef struct il_tree {
    il_arena *arena;
    const il_sql *text;
    il_lexeme *tokens; /* ends with an IL_TOKEN_END, which `count` leaves out */
    uint32_t count;
    const il_statement *root;
    il_froms tables, others;     /* FROM items: references, and functions and files */
    IL_VEC(il_select *) selects; /* in the order in which they start */
    IL_VEC(const il_statement *) subqueries;
    IL_VEC(const il_with *) ctes;
    IL_VEC(const il_statement *) pivot_scopes; /* those with CTEs, and a PIVOT statement inside */
    il_spans unnamed; /* the outermost expressions whose text names a column, in order */
    bool unobservable, reads_stage;
    const char *opaque; /* as a SELECT's, for the whole query */
} il_tree;

il_status il_tree_parse(il_arena *arena, const il_sql *text, il_tree **tree, il_error *err);

il_token il_tree_token(const il_tree *tree, uint32_t index);
/* A name without its quotes, and the same in the form in which the engine compares it. */
char *il_tree_name(const il_tree *tree, uint32_t index);
const char *il_tree_key(const il_tree *tree, uint32_t index);
/* The key of a name that the engine has stored. Where it folds upwards, the cases change places. */
const char *il_key_of_stored(il_arena *arena, const il_dialect *dialect, const char *name);
/* What the engine calls a column or a table of this name. */
const char *il_tree_stored(const il_tree *tree, uint32_t index);
/* Just past the last name of the dotted path that starts at `index`. */
uint32_t il_tree_path_end(const il_tree *tree, uint32_t index);
bool il_tree_is_path(const il_tree *tree, il_span span);
/* The subquery that opens at `index` in an expression, or NULL. */
const il_statement *il_tree_subquery(const il_tree *tree, uint32_t index);

/* The token that names the function of an IL_FROM_FUNCTION item. */
uint32_t il_from_function(const il_tree *tree, const il_from *from);

/* The token after this one, or after the brackets that it opens. */
static inline uint32_t il_tree_skip(const il_tree *tree, uint32_t index) {
    const il_lexeme *token = &tree->tokens[index];
    return (token->kind == IL_TOKEN_OPEN ? token->link : index) + 1;
}

/* How many names a dotted path has. */
static inline uint32_t il_path_length(il_span path) { return (path.end - path.start + 1) / 2; }

/* SUMMARIZE and its kin, which take no WITH and are queries only in brackets. */
static inline bool il_is_summary(const il_lexeme *token) {
    return token->keyword == IL_KW_SUMMARIZE || token->keyword == IL_KW_DESCRIBE ||
           token->keyword == IL_KW_DESC || token->keyword == IL_KW_SHOW;
}

#endif
