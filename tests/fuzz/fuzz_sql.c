#include <assert.h>

#include "fuzz.h"
#include "sql/lineage.h"

static il_query *parse(il_arena *arena, const il_sql *text) {
    il_error err = {0};
    il_query *query = NULL;
    const il_status status = il_query_parse(arena, text, &query, &err);
    assert((status == IL_OK) == !err.message);
    il_error_clear(&err);
    return query;
}

static void rewrite(il_arena *arena, const il_query *query) {
    const il_dialect *dialect = query->text->dialect;
    il_table *tables = IL_NEW_ARRAY(arena, il_table, query->references.count);
    il_sql *same = il_sql_new(arena, dialect);
    il_query_rewrite(same, query, "warehouse", tables, NULL, 0);
    assert(same->buf.length >= query->end - query->start);
    for (size_t i = 0; i < query->references.count; i++) {
        const il_reference *reference = &query->references.items[i];
        assert(query->start <= reference->start && reference->end <= query->end);
        assert(!i || reference[-1].end <= reference->start);
        tables[i] = (il_table){.schema = "s", .name = "t"};
    }
    const il_cte ctes[] = {{"first", same}, {"second", same}};
    il_query_rewrite(il_sql_new(arena, dialect), query, "warehouse", tables, ctes, IL_COUNT(ctes));
}

static void trace(il_arena *arena, const il_query *query) {
    il_rowset *listed = il_rowset_new(arena, il_rowset_unknown(arena, "t", "t")->rows);
    il_rowset_add_stored(listed, "t", (il_attribute){IL_NAMED, "a"}, "a");
    il_rowset_add_stored(listed, "t", (il_attribute){IL_NAMED, "b"}, "b");
    const il_rowset **inputs = IL_NEW_ARRAY(arena, const il_rowset *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++) inputs[i] = i % 3 == 2 ? NULL : listed;
    const il_lineage lineage = il_lineage_trace(arena, query, inputs, true);
    assert(lineage.output->rows->digest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const il_dialect *const dialects[] = {&il_duckdb, &il_postgres, &il_spark};
    il_arena *arena = il_arena_new();
    const char *text = il_strndup(arena, (const char *)data, size);
    for (size_t i = 0; i < IL_COUNT(dialects); i++) {
        const il_location start = {.file = "f"};
        const il_query *query =
            parse(arena, il_sql_from_source(arena, dialects[i], text, size, start));
        if (!query) continue;
        rewrite(arena, query);
        trace(arena, query);
    }
    il_arena_free(arena);
    return 0;
}
