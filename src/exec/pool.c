/* The worker pool. Each model has two jobs: its task, and the checks of it that read models later
 * in the order. The ready job on the longest recorded path goes first. A delivery is held until
 * nothing else can run, and goes only if all that ran has passed. */
#include <stdlib.h>

#include "base/thread.h"
#include "exec/task.h"

typedef struct job {
    il_task *task;
    bool is_late_checks;
    size_t blockers;
    int64_t weight;
    IL_VEC(struct job *) waiting;
} job;

typedef IL_VEC(job *) jobs;

typedef struct pool {
    il_execution *execution;
    il_arena *arena;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    jobs ready; /* a heap */
    jobs held;
    size_t running;
    bool failed;
} pool;

static bool goes_before(const job *left, const job *right) {
    return left->weight != right->weight ? left->weight > right->weight : left < right;
}

static void heap_push(il_arena *arena, jobs *heap, job *added) {
    IL_PUSH(arena, *heap, added);
    size_t at = heap->count - 1;
    for (; at && goes_before(added, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = added;
}

static job *heap_pop(jobs *heap) {
    job *top = heap->items[0], *last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && goes_before(heap->items[child + 1], heap->items[child]);
        if (!goes_before(heap->items[child], last)) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return top;
}

static void make_ready(pool *self, job *unblocked) {
    const bool delivers =
        !unblocked->is_late_checks && unblocked->task->step->action == IL_ACTION_DELIVER;
    heap_push(self->arena, delivers ? &self->held : &self->ready, unblocked);
}

static bool has_sound_inputs(const il_execution *execution, const il_task *task) {
    const il_models inputs = task->step->model->dependencies;
    for (size_t i = 0; i < inputs.count; i++)
        if (!execution->tasks[inputs.items[i]->index].is_sound) return false;
    return true;
}

void il_find_sound_tasks(il_execution *execution) {
    for (size_t i = 0; i < execution->plan->count; i++) {
        il_task *task = &execution->tasks[i];
        task->is_sound = task->outcome == IL_SUCCEEDED && !task->owes_late_checks &&
                         has_sound_inputs(execution, task);
    }
}

/* No job is running. */
static job *take_delivery(pool *self) {
    if (self->failed && !self->execution->keeps_going) return NULL;
    if (self->failed) il_find_sound_tasks(self->execution);
    while (self->held.count) {
        job *next = heap_pop(&self->held);
        if (!self->failed || has_sound_inputs(self->execution, next->task)) return next;
    }
    return NULL;
}

static job *take_job(pool *self) {
    for (;; pthread_cond_wait(&self->changed, &self->lock)) {
        if (il_cancelled(self->execution->warehouse->cancel)) return NULL;
        if (self->ready.count) return heap_pop(&self->ready);
        if (!self->running) return take_delivery(self);
    }
}

static void finish_job(pool *self, job *done) {
    const bool passed = done->task->outcome == IL_SUCCEEDED;
    if (done->task->is_put_off)
        make_ready(self, done);
    else
        self->failed |= !passed;
    done->task->is_put_off = false;
    for (size_t i = 0; passed && i < done->waiting.count; i++)
        if (--done->waiting.items[i]->blockers == 0) make_ready(self, done->waiting.items[i]);
    self->running--;
    pthread_cond_broadcast(&self->changed);
}

static void *work_until_done(void *context) {
    pool *self = context;
    const size_t engines = self->execution->warehouse->config->engines.count;
    il_hands hands = {(il_connection **)il_heap_alloc(engines * sizeof(il_connection *)),
                      {.parent = self->execution->warehouse->cancel}};
    pthread_mutex_lock(&self->lock);
    for (job *next = take_job(self); next; next = take_job(self)) {
        self->running++;
        pthread_mutex_unlock(&self->lock);
        if (!next->is_late_checks)
            il_task_run(self->execution, next->task, &hands);
        else if (next->task->owes_late_checks)
            il_task_run_late_checks(self->execution, next->task, &hands);
        pthread_mutex_lock(&self->lock);
        finish_job(self, next);
    }
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < engines; i++) il_disconnect(hands.connections[i]);
    free((void *)hands.connections);
    return NULL;
}

static void wait_for(il_arena *arena, job *waiter, job *blocker) {
    waiter->blockers++;
    IL_PUSH(arena, blocker->waiting, waiter);
}

static void link_job(pool *self, job *all, size_t index) {
    il_task *task = &self->execution->tasks[index];
    const il_model *model = task->step->model;
    job *late = NULL;
    all[index].task = task;
    for (size_t i = 0; i < model->dependencies.count; i++)
        wait_for(self->arena, &all[index], &all[model->dependencies.items[i]->index]);
    for (size_t i = 0; task->reports && i < model->check_upstreams.count; i++) {
        const size_t read = model->check_upstreams.items[i]->index;
        if (read > index && !late) {
            late = IL_NEW(self->arena, job);
            *late = (job){.task = task, .is_late_checks = true};
            wait_for(self->arena, late, &all[index]);
        }
        if (read != index) wait_for(self->arena, read > index ? late : &all[index], &all[read]);
    }
}

static void weigh(job *all, size_t count) {
    for (size_t i = count; i--;) {
        const il_step *step = all[i].task->step;
        for (size_t j = 0; j < all[i].waiting.count; j++)
            if (all[i].waiting.items[j]->weight > all[i].weight)
                all[i].weight = all[i].waiting.items[j]->weight;
        /* A delivery weighs nothing itself, so those with builds behind them go first. */
        if (il_step_writes(step) && step->action != IL_ACTION_DELIVER)
            all[i].weight +=
                1 + (step->entry && step->entry->build ? step->entry->build->duration : 0);
    }
}

/* DuckLake's concurrent commits race: they can crash the process, or damage the catalog. */
static size_t most_workers(const il_execution *execution) {
    for (size_t i = 0; i < execution->plan->count; i++)
        if (execution->tasks[i].reports &&
            il_engine_reaches_lake(execution->plan->steps[i].model->engine))
            return 1;
    return (size_t)execution->parallelism;
}

void il_pool_run(il_execution *execution) {
    const size_t count = execution->plan->count;
    pool self = {execution, il_arena_new(), PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    job *all = IL_NEW_ARRAY(self.arena, job, count);
    size_t working = 0;
    for (size_t i = 0; i < count; i++) link_job(&self, all, i);
    weigh(all, count);
    for (size_t i = 0; i < count; i++) {
        working += execution->tasks[i].reports;
        if (!all[i].blockers) make_ready(&self, &all[i]);
    }
    const size_t most = most_workers(execution), workers = working < most ? working : most;
    pthread_t *threads = IL_NEW_ARRAY(self.arena, pthread_t, workers);
    size_t started = 0;
    while (started + 1 < workers && il_thread_try(&threads[started], work_until_done, &self))
        started++;
    work_until_done(&self);
    for (size_t i = 0; i < started; i++) pthread_join(threads[i], NULL);
    il_find_sound_tasks(execution);
    for (size_t i = 0; i < count; i++) {
        il_task *task = &execution->tasks[i];
        if (task->owes_late_checks) task->outcome = IL_SKIPPED;
        if (task->outcome == IL_SKIPPED) il_task_report(execution, task);
    }
    il_arena_free(self.arena);
}
