/* CREATE MACRO statements, and the expansion of their calls and of var(). Pure: text in, text out.
 * A set of macros is for one thread at a time. */
#ifndef IL_SQL_MACRO_H
#define IL_SQL_MACRO_H

#include "base/map.h"
#include "sql/builder.h"

enum { IL_MAX_MACRO_DEPTH = 64, IL_MAX_MACRO_CALLS = 100000, IL_MAX_EXPANSION_BYTES = 4 << 20 };

typedef enum il_var_default { IL_NO_DEFAULT, IL_TEXT_DEFAULT, IL_OTHER_DEFAULT } il_var_default;

/* A list is written differently in each. */
typedef enum il_var_place { IL_AS_VALUE, IL_AFTER_IN, IL_IN_BRACKETS_OF_IN } il_var_place;

typedef struct il_macros {
    il_arena *arena;
    il_map by_name; /* starts empty, in `arena` */
    /* Gives the literal for var('name'). If there is none, it fails, unless the call has a default:
     * then it leaves `literal` NULL. */
    il_status (*variable)(void *context, const char *name, il_var_default fallback,
                          il_var_place place, const il_dialect *dialect, const char **literal,
                          il_error *err);
    void *context;
    il_strings names;
} il_macros;

/* Adds the macros of a file, which outlives them. */
il_status il_macros_define(il_macros *macros, const il_sql *file, il_error *err);

/* Its place, and its text from its name on. False if there is none of that name. */
bool il_macro_describe(il_arena *arena, const il_macros *macros, const char *name,
                       il_location *location, const char **text);

/* A query, or an expression, without its calls: `text` itself if it has none. Each argument and
 * each body keeps its precedence, and the tables and columns that it named where it was written. */
il_status il_macros_expand(il_macros *macros, const il_sql *text, bool is_expression,
                           const il_sql **expanded, il_error *err);

/* The same for the one call of a check's macro, whose parameters can also stand for a table, and
 * for a column after a dot. There, an argument that is a string gives its text as the name. */
il_status il_macros_expand_check(il_macros *macros, const il_sql *text, const il_sql **expanded,
                                 il_error *err);

#endif
