/* What differs in how the engines spell SQL, as one row per dialect. */
#ifndef IL_SQL_DIALECT_H
#define IL_SQL_DIALECT_H

#include "base/text.h"

typedef enum il_dialect_id { IL_DUCKDB, IL_POSTGRES, IL_SPARK } il_dialect_id;

typedef struct il_dialect {
    il_dialect_id id;
    const char *name;
    char identifier_quote;
    bool backslash_escapes; /* in plain string literals */
    size_t longest_name;    /* in bytes */
} il_dialect;

extern const il_dialect il_duckdb, il_postgres, il_spark;
const il_dialect *il_dialect_find(const char *name); /* NULL when unknown */

/* `catalog` and `schema` may be NULL. */
typedef struct il_table {
    const char *catalog, *schema, *name;
} il_table;

/* The parts joined by dots, unquoted: for messages and map keys. */
char *il_table_label(il_arena *arena, const il_table *table);

#endif
