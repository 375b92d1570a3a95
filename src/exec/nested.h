/* The parts of list, struct and map types, and the values in them. Pure. */
#ifndef IL_EXEC_NESTED_H
#define IL_EXEC_NESTED_H

#include "engine/engine.h"

typedef enum il_nesting {
    IL_NEST_NONE,
    IL_NEST_LIST,
    IL_NEST_STRUCT,
    IL_NEST_UNION,
    IL_NEST_MAP
} il_nesting;

typedef struct il_nested {
    const il_dialect *dialect;
    il_nesting kind;
    il_columns parts;   /* the element, the fields, or the key and the value; fields have names */
    const char *length; /* of a list: "[]", or as in "[3]" */
} il_nested;

/* One level of a type as il_describe gives it. Only DuckDB's structs and maps are taken apart. */
il_nested il_nested_parse(il_arena *arena, const il_dialect *dialect, const char *type);
const char *il_nested_spell(il_arena *arena, const il_nested *nested);

/* The values of a column, or of a part of one. */
typedef struct il_values {
    const il_sql *from; /* an item of FROM, without an alias */
    il_column column;
} il_values;

/* Every value that `whole`, whose type is `nested`, has in one of its parts. */
il_values il_values_of_part(const il_values *whole, const il_nested *nested, size_t part);

#endif
