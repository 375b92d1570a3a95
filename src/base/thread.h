/* Threads. The library reads and writes numbers and names as the C locale does, whichever locale
 * the program around it has chosen. */
#ifndef IL_BASE_THREAD_H
#define IL_BASE_THREAD_H

#include "base/arena.h"
#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* False if the system has no more threads to give. */
bool il_thread_try(pthread_t *thread, void *(*run)(void *), void *argument);
void il_thread_start(pthread_t *thread, void *(*run)(void *), void *argument); /* or aborts */

/* Calls `each` for every index below `count`, on several threads if there are enough. What it
 * allocates in the arena that it is given lasts as long as `arena`. */
void il_in_shares(il_arena *arena, size_t count,
                  void (*each)(void *context, size_t index, il_arena *arena), void *context);

/* Calls `here` on this thread and `beside` on another, and returns when both have ended. */
void il_side_by_side(void (*here)(void *), void (*beside)(void *), void *context);

size_t il_core_count(void);

void il_sleep(int64_t duration); /* in microseconds */

/* Gives the calling thread the C locale, until il_locale_leave takes what this returned. */
locale_t il_locale_enter(void);
void il_locale_leave(locale_t previous);

#endif
