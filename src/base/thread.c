#include "base/thread.h"

#include <stdlib.h>
#include <time.h>

#include "base/arena.h"
#include "base/clock.h"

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
    if (pthread_create(thread, NULL, run_in_c_locale, given) == 0) return true;
    free(given);
    return false;
}

void il_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    if (!il_thread_try(thread, run, argument)) abort();
}

void il_sleep(int64_t duration) {
    nanosleep(&(struct timespec){duration / IL_SECOND, duration % IL_SECOND * 1000}, NULL);
}
