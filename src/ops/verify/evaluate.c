#include "ops/verify/evaluate.h"

#include "engine/arrow.h"
#include "engine/catalog.h"
#include "exec/rehearsal.h"
#include "plan/transfers.h"

typedef struct resolver {
    il_evaluator *evaluator;
    il_arena *arena;
    const il_engine_config *engine;
    bool sees_scratch; /* otherwise the query runs on a connection of its own */
} resolver;

il_evaluator il_evaluator_open(il_call *call, const il_plan *plan) {
    const size_t engines = call->config->engines.count;
    il_evaluator evaluator = {call, plan, IL_NEW_ARRAY(call->arena, il_connection *, engines),
                              IL_NEW_ARRAY(call->arena, il_map, engines)};
    for (size_t i = 0; i < engines; i++) evaluator.copies[i] = il_map_new(call->arena);
    return evaluator;
}

void il_evaluator_close(il_evaluator *evaluator) {
    for (size_t i = 0; i < evaluator->call->config->engines.count; i++)
        il_disconnect(evaluator->connections[i]);
}

il_status il_evaluator_connect(il_evaluator *evaluator, const il_engine_config *engine,
                               il_connection **connection, il_error *err) {
    il_connection **own = &evaluator->connections[engine->index];
    if (!*own)
        IL_TRY(il_connect(evaluator->call->engines, engine, evaluator->call->cancel, own, err));
    *connection = *own;
    return IL_OK;
}

static il_compiler compiler_for(resolver wanted);

static il_status copy_rows(const resolver *self, const il_step *upstream, const il_table *copy,
                           il_error *err) {
    il_evaluator *evaluator = self->evaluator;
    const il_engine_config *home = NULL;
    il_connection *from = NULL, *to = NULL;
    IL_TRY(il_call_engine(evaluator->call, il_step_engine(upstream), &home, err));
    IL_TRY(il_evaluator_connect(evaluator, home, &from, err));
    IL_TRY(il_evaluator_connect(evaluator, self->engine, &to, err));
    const il_compiler compiler = compiler_for((resolver){evaluator, self->arena, home, true});
    il_sql *query = NULL;
    IL_TRY(il_compile_read(&compiler, upstream->model, &query, err));
    struct ArrowArrayStream rows = {0};
    il_read_on(from, query, &rows);
    return il_load(to, copy, &rows, NULL, err);
}

static il_status find_copy(const resolver *self, const il_step *upstream, il_table *table,
                           il_error *err) {
    il_evaluator *evaluator = self->evaluator;
    il_arena *lasting = evaluator->call->arena;
    il_map *copies = &evaluator->copies[self->engine->index];
    il_table *copy = il_map_get(copies, upstream->model->name);
    if (!copy) {
        il_connection *connection = NULL;
        IL_TRY(il_evaluator_connect(evaluator, self->engine, &connection, err));
        copy = IL_NEW(lasting, il_table);
        *copy = il_scratch_table(connection, lasting);
        IL_TRY(copy_rows(self, upstream, copy, err));
        il_map_put(copies, upstream->model->name, copy);
    }
    *table = *copy;
    return IL_OK;
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const resolver *self = context;
    const il_plan *plan = self->evaluator->plan;
    const il_step *step = il_plan_step(plan, model);
    if (!step->entry && !model->is_source)
        return il_fail(err, IL_EREFUSED, "it reads %s, which is not published", model->name);
    const il_storage *storage = step->build ? step->build->storage : NULL;
    if (!il_equal(il_step_engine(step), self->engine->name)) {
        if (self->sees_scratch) return find_copy(self, step, table, err);
        storage = il_transfer_find(plan->request.records, step, self->engine);
        if (!storage)
            return il_fail(err, IL_EREFUSED, "its engine has no current copy of %s", model->name);
    }
    *table = storage ? storage->table : (il_table){0};
    return IL_OK;
}

static il_compiler compiler_for(resolver wanted) {
    resolver *context = IL_NEW(wanted.arena, resolver);
    *context = wanted;
    return (il_compiler){wanted.arena, wanted.engine, wanted.evaluator->call->host, resolve,
                         context};
}

il_status il_evaluate(il_evaluator *evaluator, il_arena *arena, const il_step *step, int64_t start,
                      const il_table *table, il_error *err) {
    il_model plain = *step->model;
    if (plain.strategy == IL_SCD || plain.strategy == IL_HASH_MERGE) plain.strategy = IL_MERGE;
    /* Its key need only be unique among the windows of one write. */
    if (plain.strategy == IL_INCREMENTAL_BY_TIME) plain.key = (il_strings){0};
    const bool is_sql = plain.language != IL_LANGUAGE_PYTHON;
    il_rehearsal rehearsal = {
        .compiler = compiler_for((resolver){evaluator, arena, plain.engine, is_sql}),
        .engines = evaluator->call->engines,
        .cancel = evaluator->call->cancel,
        .outside = &(il_map){0},
        .target = *table,
        .previous = &step->build->storage->table,
        .windows = {.has_start = start != IL_NO_START, .start = start},
    };
    IL_TRY(il_evaluator_connect(evaluator, plain.engine, &rehearsal.connection, err));
    return il_rehearse(&rehearsal, &plain, err);
}
