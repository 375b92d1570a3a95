/* Parses the models' queries, which is most of the work of loading, on several threads. */
#include <pthread.h>
#include <unistd.h>

#include "base/thread.h"
#include "project/loading.h"

enum { FEWEST_PER_THREAD = 100, MOST_THREADS = 8 };

typedef struct share {
    pthread_t thread;
    bool has_thread;
    il_arena *arena;
    const il_unparsed *first, *end;
} share;

const il_query *il_parse_query(il_loading *loading, const il_sql *text) {
    il_query *query = NULL;
    il_error err = {0};
    if (il_query_parse(loading->arena, text, &query, &err) == IL_OK) return query;
    il_problem_take(&loading->problems, loading->problems.fallback, &err);
    return NULL;
}

static void *parse_share(void *context) {
    const share *self = context;
    for (const il_unparsed *next = self->first; next < self->end; next++) {
        il_query *query = NULL;
        il_error ignored = {0};
        if (il_query_parse(self->arena, next->text, &query, &ignored) == IL_OK)
            next->model->query.parsed = query;
        il_error_clear(&ignored);
    }
    return NULL;
}

static void parse_in_shares(il_loading *loading) {
    const size_t count = loading->unparsed.count;
    size_t threads = count / FEWEST_PER_THREAD;
    if (threads < 2) return;
    const size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (threads > cores) threads = cores;
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    share shares[MOST_THREADS];
    for (size_t i = threads; i--;) {
        share *own = &shares[i];
        *own = (share){.arena = il_arena_new(),
                       .first = loading->unparsed.items + (count * i / threads),
                       .end = loading->unparsed.items + (count * (i + 1) / threads)};
        il_arena_adopt(loading->arena, own->arena);
        own->has_thread = i && il_thread_try(&own->thread, parse_share, own);
        if (!own->has_thread) parse_share(own);
    }
    for (size_t i = 0; i < threads; i++)
        if (shares[i].has_thread) pthread_join(shares[i].thread, NULL);
}

/* What the threads leave is a small project, or queries with errors to report in order. */
void il_parse_models(il_loading *loading) {
    parse_in_shares(loading);
    for (size_t i = 0; i < loading->unparsed.count; i++) {
        il_model *model = loading->unparsed.items[i].model;
        loading->problems.fallback = model->location;
        if (!model->query.parsed)
            model->query.parsed = il_parse_query(loading, loading->unparsed.items[i].text);
    }
    loading->unparsed.count = 0;
}
