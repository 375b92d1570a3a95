/* Finds the table behind each model that a task reads, and stages those on other engines. */
#include <inttypes.h>

#include "base/fault.h"
#include "base/hash.h"
#include "exec/carry.h"
#include "exec/task.h"
#include "plan/transfers.h"
#include "state/changes.h"
#include "state/claims.h"

enum { ROWS_BETWEEN_REPORTS = 250000 };

typedef struct transfer {
    const il_work *work;
    const char *message;
    int64_t next_report;
} transfer;

static void report_progress(void *context, int64_t rows) {
    transfer *self = context;
    if (rows < self->next_report) return;
    self->next_report = rows + ROWS_BETWEEN_REPORTS;
    il_arena *arena = il_arena_new();
    il_value *event = il_event_new(arena, "model_progress");
    il_put_int(event, "run", self->work->execution->run);
    il_put_string(event, "model", self->work->model->name);
    il_put_string(event, "message", self->message);
    il_put_int(event, "rows", rows);
    il_emit(self->work->execution->warehouse->events, event);
    il_arena_free(arena);
}

static il_status move_rows(il_work *work, const char *name, const il_engine_config *from,
                           const il_sql *query, const il_engine_config *to, const il_table *table,
                           int64_t *rows, il_error *err) {
    const il_warehouse *warehouse = work->execution->warehouse;
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, to, &connection, err));
    transfer moving = {
        work, il_format(work->arena, "moving %s from %s to %s", name, from->name, to->name)};
    report_progress(&moving, 0);
    struct ArrowArrayStream stream;
    il_read(warehouse->engines, from, work->cancel, query, &stream);
    il_read_report(&stream, report_progress, &moving);
    if (il_load(connection, table, &stream, rows, err) == IL_OK) return IL_OK;
    return il_error_prefix(err, "%s", moving.message);
}

static il_status find_engine(const il_work *work, const char *name, const il_engine_config **engine,
                             il_error *err) {
    *engine = il_config_engine(work->execution->warehouse->config, name);
    if (*engine) return IL_OK;
    return il_fail(err, IL_EDEFINITION,
                   "it needs rows from the engine \"%s\", which is no longer configured", name);
}

static il_status rename_columns(il_work *work, const il_engine_config *engine,
                                const il_table *table, il_sql *query, il_error *err) {
    il_connection *connection = NULL;
    il_columns stored = {0};
    il_strings names = {0};
    IL_TRY(il_work_connect(work, engine, &connection, err));
    IL_TRY(il_describe_table(connection, work->arena, table, &stored, err));
    const il_columns carried = il_carried_columns(work->arena, work->model, stored);
    for (size_t i = 0; i < carried.count; i++)
        IL_PUSH(work->arena, names,
                carried.items[i].name == stored.items[i].name
                    ? stored.items[i].name
                    : il_own_name(work->arena, engine->dialect, carried.items[i].name));
    il_sql_append(query, " AS earlier(%C)", names);
    return IL_OK;
}

il_status il_work_copy(il_work *work, const il_storage *from, const il_table *to, int64_t *rows,
                       il_error *err) {
    const il_engine_config *engine = NULL;
    IL_TRY(find_engine(work, from->engine, &engine, err));
    il_sql *query = il_sql_format(work->arena, engine->dialect, "SELECT * FROM %T", &from->table);
    if (work->model->renamed_columns)
        IL_TRY(rename_columns(work, engine, &from->table, query, err));
    if (engine != work->model->engine)
        return move_rows(work, from->model, engine, query, work->model->engine, to, rows, err);
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, engine, &connection, err));
    if (!work->model->renamed_columns)
        return il_table_copy(connection, to, &from->table, rows, err);
    return il_table_create(connection, to, query, rows, err);
}

typedef struct resolver {
    il_work *work;
    const il_engine_config *engine;
} resolver;

static il_status store_transfer(il_execution *execution, const il_storage *storage, il_error *err) {
    il_changes changes = {.arena = execution->warehouse->arena};
    il_changes_storage(&changes, storage);
    if (!storage->ready)
        il_changes_reserved(&changes, execution->warehouse->state, storage->id - 1, storage->id);
    return il_changes_commit(execution->warehouse->state, &changes, err);
}

/* The copy that exists, or else the record of one that is not ready. */
static il_status find_or_reserve(il_execution *execution, il_task *upstream,
                                 const il_engine_config *engine, il_storage **storage,
                                 il_error *err) {
    il_warehouse *warehouse = execution->warehouse;
    for (size_t i = 0; i < upstream->transfers.count; i++) {
        *storage = upstream->transfers.items[i];
        if ((*storage)->ready && il_equal((*storage)->engine, engine->name)) return IL_OK;
    }
    il_session *session = NULL; /* opening it finds the copies that are lost */
    IL_TRY(il_warehouse_connect(warehouse, engine->name, &session, err));
    *storage = il_transfer_find(warehouse->records, upstream->step, engine);
    if (*storage) return IL_OK;
    const il_step *step = upstream->step;
    IL_TRY(il_ids_set_aside(warehouse->state, warehouse->records, 1, err));
    IL_TRY(il_reserve_storage(execution, IL_STORED_TRANSFER, step->model, engine, step->version,
                              storage, err));
    (*storage)->version = step->version;
    IL_PUSH(warehouse->arena, upstream->transfers, *storage);
    return store_transfer(execution, *storage, err);
}

static il_status stage(il_work *work, il_task *upstream, const il_engine_config *to,
                       il_storage **storage, il_error *err) {
    il_execution *execution = work->execution;
    pthread_mutex_lock(&execution->lock);
    il_status status = find_or_reserve(execution, upstream, to, storage, err);
    pthread_mutex_unlock(&execution->lock);
    if (status != IL_OK || (*storage)->ready) return status;
    const il_engine_config *from = NULL;
    IL_TRY(find_engine(work, il_step_engine(upstream->step), &from, err));
    const il_compiler compiler = il_work_compiler_on(work, from);
    il_sql *query = NULL;
    int64_t rows = 0;
    IL_TRY(il_compile_read(&compiler, upstream->step->model, &query, err));
    IL_TRY(move_rows(work, upstream->step->model->name, from, query, to, &(*storage)->table, &rows,
                     err));
    il_crash_point("transfer:loaded");
    pthread_mutex_lock(&execution->lock);
    (*storage)->rows = rows;
    (*storage)->ready = true;
    status = store_transfer(execution, *storage, err);
    pthread_mutex_unlock(&execution->lock);
    return status;
}

static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    const resolver *self = context;
    il_work *work = self->work;
    il_task *upstream = &work->execution->tasks[model->index];
    const il_step *step = upstream->step;
    *table = (il_table){0};
    if (model == work->model && work->candidate) {
        *table = *work->candidate;
        return IL_OK;
    }
    if (!step->inlined && !step->build) {
        il_error_set(err, IL_EREFUSED, (il_location){0},
                     "it reads \"%s\", which is not published here", model->name);
        return il_hint(err, "add %s to the selection", model->name);
    }
    il_storage *storage = step->build ? step->build->storage : NULL;
    if (!il_equal(il_step_engine(step), self->engine->name)) {
        pthread_mutex_lock(&upstream->transfer_lock);
        il_status status = stage(work, upstream, self->engine, &storage, err);
        pthread_mutex_unlock(&upstream->transfer_lock);
        IL_TRY(status);
    }
    if (!storage) return IL_OK;
    *table = storage->table;
    if (self->engine == work->model->engine && storage->kind != IL_STORED_DELIVERY)
        IL_PUSH(work->arena, work->reads, storage->id);
    return IL_OK;
}

il_compiler il_work_compiler_on(il_work *work, const il_engine_config *engine) {
    resolver *context = IL_NEW(work->arena, resolver);
    *context = (resolver){work, engine};
    return (il_compiler){work->arena, engine, work->execution->host, resolve, context};
}

il_compiler il_work_compiler(il_work *work) {
    return il_work_compiler_on(work, work->model->engine);
}

il_status il_work_stage_checks(il_work *work, il_error *err) {
    const il_compiler compiler = il_work_compiler(work);
    const il_models read = work->model->check_upstreams;
    il_sql *unused = NULL;
    for (size_t i = 0; i < read.count; i++)
        if (read.items[i]->index < work->model->index)
            IL_TRY(il_compile_read(&compiler, read.items[i], &unused, err));
    return IL_OK;
}
