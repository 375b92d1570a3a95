/* Parses the models' queries, which is most of the work of loading, on several threads. */
#include "base/thread.h"
#include "project/loading.h"

const il_query *il_parse_query(il_loading *loading, const il_sql *text) {
    il_query *query = NULL;
    il_error err = {0};
    if (il_query_parse(loading->arena, text, &query, &err) == IL_OK) return query;
    il_problem_take(&loading->problems, loading->problems.fallback, &err);
    return NULL;
}

static void try_parsing(void *context, size_t index, il_arena *arena) {
    const il_unparsed *next = &((const il_loading *)context)->unparsed.items[index];
    il_query *query = NULL;
    il_error ignored = {0};
    if (il_query_parse(arena, next->text, &query, &ignored) == IL_OK)
        next->model->query.parsed = query;
    il_error_clear(&ignored);
}

/* What the threads leave are queries with errors, to report in order. */
void il_parse_models(il_loading *loading) {
    il_in_shares(loading->arena, loading->unparsed.count, try_parsing, loading);
    for (size_t i = 0; i < loading->unparsed.count; i++) {
        il_model *model = loading->unparsed.items[i].model;
        loading->problems.fallback = model->location;
        if (!model->query.parsed)
            model->query.parsed = il_parse_query(loading, loading->unparsed.items[i].text);
    }
    loading->unparsed.count = 0;
}
