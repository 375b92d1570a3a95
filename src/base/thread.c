#include "base/thread.h"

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

enum { FEWEST_PER_THREAD = 100, MOST_THREADS = 8 };

typedef struct share {
    void (*each)(void *context, size_t index, il_arena *arena);
    void *context;
    il_arena *arena;
    size_t first, end;
    pthread_t thread;
    bool has_thread;
} share;

static void *do_share(void *context) {
    const share *self = context;
    for (size_t i = self->first; i < self->end; i++) self->each(self->context, i, self->arena);
    return NULL;
}

void il_in_shares(il_arena *arena, size_t count,
                  void (*each)(void *context, size_t index, il_arena *arena), void *context) {
    size_t threads = count / FEWEST_PER_THREAD;
    if (threads < 2) {
        do_share(&(share){each, context, arena, 0, count});
        return;
    }
    const size_t cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    if (threads > cores) threads = cores;
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    share shares[MOST_THREADS];
    for (size_t i = threads; i--;) {
        share *own = &shares[i];
        *own =
            (share){each, context, il_arena_new(), count * i / threads, count * (i + 1) / threads};
        il_arena_adopt(arena, own->arena);
        own->has_thread = i && il_thread_try(&own->thread, do_share, own);
        if (!own->has_thread) do_share(own);
    }
    for (size_t i = 0; i < threads; i++)
        if (shares[i].has_thread) pthread_join(shares[i].thread, NULL);
}
