#include "sql/dialect.h"

const il_dialect il_duckdb = {IL_DUCKDB, "duckdb", '"', false, 1024};
const il_dialect il_postgres = {IL_POSTGRES, "postgres", '"', false, 63};
const il_dialect il_spark = {IL_SPARK, "spark", '`', true, 128};

const il_dialect *il_dialect_find(const char *name) {
    static const il_dialect *const dialects[] = {&il_duckdb, &il_postgres, &il_spark};
    for (size_t i = 0; i < IL_COUNT(dialects); i++)
        if (il_equal_nocase(dialects[i]->name, name)) return dialects[i];
    return NULL;
}

char *il_table_label(il_arena *arena, const il_table *table) {
    il_strings parts = {0};
    if (table->catalog) IL_PUSH(arena, parts, table->catalog);
    if (table->schema) IL_PUSH(arena, parts, table->schema);
    IL_PUSH(arena, parts, table->name);
    return il_join(arena, parts, ".");
}
