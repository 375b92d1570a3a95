/* What is known of the engines' functions, by name. */
#ifndef IL_SQL_FUNCTION_H
#define IL_SQL_FUNCTION_H

#include "sql/syntax/tree.h"

typedef enum il_function_trait {
    IL_VOLATILE = 1 << 0,    /* its value can differ from one run to the next */
    IL_NO_BRACKETS = 1 << 1, /* it is called by its name alone: current_date */
    IL_READS_FILES = 1 << 2, /* those that its first argument names */
    IL_MAKES_ROWS = 1 << 3,  /* from its arguments alone */
    IL_AGGREGATE = 1 << 4,
    IL_SCALAR = 1 << 5,      /* one value for each row; what is unknown may aggregate, or unnest */
    IL_NEEDS_ORDER = 1 << 6, /* without ORDER BY, its value is the engine's choice */
    IL_ANY_ORDER = 1 << 7,   /* an aggregate or a rank that no order of the rows changes */
} il_function_trait;

/* So that most columns need not be looked up. */
enum { IL_SHORTEST_WITHOUT_BRACKETS = sizeof "localtime" - 1 };

/* The traits of the function that this token names; none if it is unknown. */
unsigned il_function_traits(const il_tree *tree, uint32_t index);

#endif
