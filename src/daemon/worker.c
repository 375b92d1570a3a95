#include "daemon/worker.h"

#include <time.h>

#include "base/clock.h"

static struct timespec to_timespec(int64_t microseconds) {
    return (struct timespec){microseconds / IL_SECOND, microseconds % IL_SECOND * 1000};
}

bool il_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t duration) {
    struct timespec deadline = to_timespec(il_now() + duration);
    return pthread_cond_timedwait(condition, mutex, &deadline) == 0;
}

static void *repeat(void *argument) {
    il_worker *worker = argument;
    pthread_mutex_lock(&worker->mutex);
    while (!worker->stopping) {
        worker->woken = false;
        pthread_mutex_unlock(&worker->mutex);
        int64_t pause = worker->step(worker->context);
        pthread_mutex_lock(&worker->mutex);
        if (pause > 0 && !worker->woken && !worker->stopping)
            il_condition_wait(&worker->changed, &worker->mutex, pause);
    }
    pthread_mutex_unlock(&worker->mutex);
    return NULL;
}

void il_worker_init(il_worker *worker, il_worker_step *step, void *context) {
    *worker = (il_worker){.step = step,
                          .context = context,
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
}

void il_worker_start(il_worker *worker) {
    worker->started = true;
    il_thread_start(&worker->thread, repeat, worker);
}

static void raise_flag(il_worker *worker, bool *flag) {
    pthread_mutex_lock(&worker->mutex);
    *flag = true;
    pthread_mutex_unlock(&worker->mutex);
    pthread_cond_signal(&worker->changed);
}

void il_worker_wake(il_worker *worker) { raise_flag(worker, &worker->woken); }

void il_worker_stop(il_worker *worker) {
    if (!worker->started) return;
    raise_flag(worker, &worker->stopping);
    pthread_join(worker->thread, NULL);
    worker->started = false;
}
