#include "ops/binding_pool.h"

#include <stdlib.h>

#include "base/thread.h"
#include "engine/catalog.h"

enum { FEWEST_PER_THREAD = 16, MOST_THREADS = 8 };

typedef struct turn {
    const il_model *model;
    size_t depth;
    bool has_ended;
    il_value *valid, *invalid, *unchecked;
    il_error errors;
} turn;

typedef struct pool {
    void (*examine)(il_validation *, const il_model *);
    turn *turns;          /* by model index */
    IL_VEC(turn *) queue; /* shallowest first, so that neighbours seldom wait for each other */
    size_t next;
    pthread_mutex_t lock;
    pthread_cond_t ended;
} pool;

typedef struct worker {
    pool *pool;
    il_validation work;
    pthread_t thread;
} worker;

void il_binding_pool_prepare(il_validation *work, const bool *wanted) {
    const il_models models = work->call->project->models;
    const il_engine_config *engine = NULL;
    size_t count = 0;
    for (size_t i = 0; i < models.count; i++) {
        if (!wanted[i]) continue;
        if (engine && engine != models.items[i]->engine) return;
        engine = models.items[i]->engine;
        count++;
    }
    size_t threads = count / FEWEST_PER_THREAD;
    if (threads > il_core_count()) threads = il_core_count();
    if (threads > MOST_THREADS) threads = MOST_THREADS;
    if (threads < 2 ||
        (work->call->project->streams.count && engine != work->call->config->default_engine))
        return;
    il_binding_session *at = il_stand_ins_reach(work, engine);
    if (!at || !il_shared_scratch_open(at->connection, work->arena, &work->shared_scratch)) return;
    work->sharing = at;
    work->threads = threads;
}

static turn *take_turn(pool *self) {
    pthread_mutex_lock(&self->lock);
    turn *taken = self->next < self->queue.count ? self->queue.items[self->next++] : NULL;
    for (size_t i = 0; taken && i < taken->model->upstreams.count; i++)
        while (!self->turns[taken->model->upstreams.items[i]->index].has_ended)
            pthread_cond_wait(&self->ended, &self->lock);
    pthread_mutex_unlock(&self->lock);
    return taken;
}

static void *work_until_done(void *context) {
    worker *self = context;
    il_validation *work = &self->work;
    for (turn *own; (own = take_turn(self->pool));) {
        work->valid = own->valid = il_list(work->arena);
        work->invalid = own->invalid = il_list(work->arena);
        work->unchecked = own->unchecked = il_list(work->arena);
        work->errors = &own->errors;
        if (!il_cancelled(work->call->cancel)) self->pool->examine(work, own->model);
        /* Its readers would each make up a name for a table that was never made. */
        il_table *table = &il_stand_in_for(work, own->model)->tables[own->model->engine->index];
        if (!table->name) *table = il_stand_in_name(&work->sessions[own->model->engine->index]);
        pthread_mutex_lock(&self->pool->lock);
        own->has_ended = true;
        pthread_cond_broadcast(&self->pool->ended);
        pthread_mutex_unlock(&self->pool->lock);
    }
    return NULL;
}

static int by_depth(const void *left, const void *right) {
    const turn *one = *(turn *const *)left, *other = *(turn *const *)right;
    if (one->depth != other->depth) return one->depth < other->depth ? -1 : 1;
    return (one > other) - (one < other);
}

static void line_up(pool *self, il_validation *work, const bool *wanted) {
    const il_models models = work->call->project->models;
    self->turns = IL_NEW_ARRAY(work->arena, turn, models.count);
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        turn *own = &self->turns[i];
        *own = (turn){model, .has_ended = !wanted[i]};
        il_stand_in_for(work, model); /* so that no worker adds to their map */
        for (size_t j = 0; j < model->upstreams.count; j++)
            if (self->turns[model->upstreams.items[j]->index].depth >= own->depth)
                own->depth = self->turns[model->upstreams.items[j]->index].depth + 1;
        if (wanted[i]) IL_PUSH(work->arena, self->queue, own);
    }
    if (self->queue.count)
        qsort((void *)self->queue.items, self->queue.count, sizeof(turn *), by_depth);
}

/* The first borrows the validation's connection. False if another is not to be had. */
static bool equip(worker *self, pool *all, il_validation *work, bool is_first) {
    const il_engine_config *engine = work->sharing->engine;
    il_connection *connection = work->sharing->connection;
    il_error ignored = {0};
    if (!is_first)
        il_connect(work->call->engines, il_connection_engine(connection), work->call->cancel,
                   &connection, &ignored);
    il_error_clear(&ignored);
    if (!connection) return false;
    *self = (worker){all, *work};
    il_validation *own = &self->work;
    own->arena = il_arena_new();
    il_arena_adopt(work->arena, own->arena);
    own->sessions = IL_NEW_ARRAY(own->arena, il_binding_session, work->call->config->engines.count);
    own->sessions[engine->index] = (il_binding_session){own, engine, connection};
    return true;
}

static void add_all(il_value *list, const il_value *more) {
    for (size_t i = 0; i < il_size(more); i++) il_add(list, il_at(more, i));
}

static void run_in_parallel(pool *self, il_validation *work) {
    const size_t engine = work->sharing->engine->index;
    worker *workers = IL_NEW_ARRAY(work->arena, worker, work->threads);
    size_t count = 1;
    for (; count < work->threads && equip(&workers[count], self, work, false); count++) {
        if (il_thread_try(&workers[count].thread, work_until_done, &workers[count])) continue;
        il_disconnect(workers[count].work.sessions[engine].connection);
        break;
    }
    equip(&workers[0], self, work, true);
    work_until_done(&workers[0]);
    for (size_t i = 1; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        il_disconnect(workers[i].work.sessions[engine].connection);
    }
}

void il_binding_pool_run(il_validation *work, const bool *wanted,
                         void (*examine)(il_validation *, const il_model *)) {
    const il_models models = work->call->project->models;
    if (!work->sharing) {
        for (size_t i = 0; i < models.count && !il_cancelled(work->call->cancel); i++)
            if (wanted[i]) examine(work, models.items[i]);
        return;
    }
    pool self = {examine, .lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};
    line_up(&self, work, wanted);
    run_in_parallel(&self, work);
    for (turn *each = self.turns; each < self.turns + models.count; each++) {
        add_all(work->valid, each->valid);
        add_all(work->invalid, each->invalid);
        add_all(work->unchecked, each->unchecked);
        il_error_append(work->errors, &each->errors);
    }
}
