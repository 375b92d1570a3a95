/* A thread that repeats one step, and sleeps in between until it is due or woken. */
#ifndef IL_DAEMON_WORKER_H
#define IL_DAEMON_WORKER_H

#include "base/arena.h"
#include "base/thread.h"

/* Returns how long to sleep, in microseconds. */
typedef int64_t il_worker_step(void *context);

typedef struct il_worker {
    il_worker_step *step;
    void *context;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool started, woken, stopping;
} il_worker;

void il_worker_init(il_worker *worker, il_worker_step *step, void *context);
void il_worker_start(il_worker *worker);
/* From any thread. A step begins after this call. */
void il_worker_wake(il_worker *worker);
/* Lets the current step end, and takes no other. It need not have started. */
void il_worker_stop(il_worker *worker);

/* `mutex` is held. Returns false if `duration` passed with no signal. */
bool il_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t duration);

#endif
