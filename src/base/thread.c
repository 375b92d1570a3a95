#include "base/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"

/* The limits on nesting count on Linux's usual stack, and macOS gives a sixteenth of it. */
enum { STACK_BYTES = 8 << 20 };

typedef struct start {
    void *(*run)(void *);
    void *argument;
} start;

locale_t il_locale_enter(void) { return uselocale(newlocale(LC_ALL_MASK, "C", NULL)); }

void il_locale_leave(locale_t previous) { freelocale(uselocale(previous)); }

static void *run_in_c_locale(void *argument) {
    const start given = *(start *)argument;
    free(argument);
    locale_t previous = il_locale_enter();
    void *result = given.run(given.argument);
    il_locale_leave(previous);
    return result;
}

bool il_thread_try(pthread_t *thread, void *(*run)(void *), void *argument) {
    start *given = il_heap_alloc(sizeof *given);
    *given = (start){run, argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = pthread_create(thread, &attributes, run_in_c_locale, given) == 0;
    pthread_attr_destroy(&attributes);
    if (!started) free(given);
    return started;
}

void il_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    if (!il_thread_try(thread, run, argument)) abort();
}

void il_sleep(int64_t duration) {
    nanosleep(&(struct timespec){duration / IL_SECOND, duration % IL_SECOND * 1000}, NULL);
}

typedef struct errand {
    void (*run)(void *);
    void *context;
} errand;

static void *run_errand(void *argument) {
    const errand *self = argument;
    self->run(self->context);
    return NULL;
}

void il_side_by_side(void (*here)(void *), void (*beside)(void *), void *context) {
    pthread_t thread;
    errand other = {beside, context};
    const bool has_thread = il_thread_try(&thread, run_errand, &other);
    here(context);
    if (has_thread)
        pthread_join(thread, NULL);
    else
        beside(context);
}

enum { FEWEST_PER_THREAD = 100, MOST_THREADS = 8, TAKEN_AT_ONCE = 16 };

typedef struct labour {
    void (*each)(void *context, size_t index, il_arena *arena);
    void *context;
    size_t count;
    atomic_size_t next;
} labour;

typedef struct share {
    labour *all;
    il_arena *arena;
    pthread_t thread;
    bool has_thread;
} share;

/* A few at a time, so that a thread which starts late or shares its core holds nobody up. */
static void *do_share(void *context) {
    const share *self = context;
    labour *all = self->all;
    for (size_t first; (first = atomic_fetch_add(&all->next, TAKEN_AT_ONCE)) < all->count;)
        for (size_t i = first; i < first + TAKEN_AT_ONCE && i < all->count; i++)
            all->each(all->context, i, self->arena);
    return NULL;
}

void il_in_shares(il_arena *arena, size_t count,
                  void (*each)(void *context, size_t index, il_arena *arena), void *context) {
    labour all = {each, context, count};
    size_t threads = count / FEWEST_PER_THREAD;
    if (threads > 1 && threads > il_core_count()) threads = il_core_count();
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    share shares[MOST_THREADS];
    for (size_t i = 1; i < threads; i++) {
        shares[i] = (share){&all, il_arena_new()};
        il_arena_adopt(arena, shares[i].arena);
        shares[i].has_thread = il_thread_try(&shares[i].thread, do_share, &shares[i]);
    }
    do_share(&(share){&all, arena});
    for (size_t i = 1; i < threads; i++)
        if (shares[i].has_thread) pthread_join(shares[i].thread, NULL);
}

size_t il_core_count(void) {
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 1 ? (size_t)cores : 1;
}
