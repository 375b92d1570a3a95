/* The steps that every kind of task shares. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "exec/compiled.h"
#include "exec/late.h"
#include "exec/python.h"
#include "exec/task.h"
#include "plan/freshness.h"
#include "plan/places.h"
#include "state/logs.h"

const char *il_execution_keep(il_execution *execution, const char *text) {
    if (!text || !*text) return text ? "" : NULL;
    pthread_mutex_lock(&execution->lock);
    const char *copy = il_strdup(execution->warehouse->arena, text);
    pthread_mutex_unlock(&execution->lock);
    return copy;
}

il_status il_work_connect(il_work *work, const il_engine_config *engine, il_connection **connection,
                          il_error *err) {
    const il_warehouse *warehouse = work->execution->warehouse;
    if (!work->connections[engine->index])
        IL_TRY(il_connect(warehouse->engines, engine, work->cancel,
                          &work->connections[engine->index], err));
    *connection = work->connections[engine->index];
    return IL_OK;
}

static void keep_check_results(il_work *work, const il_value *results) {
    il_execution *execution = work->execution;
    pthread_mutex_lock(&execution->lock);
    if (!work->task->checks) work->task->checks = il_list(execution->warehouse->arena);
    for (size_t i = 0; i < il_size(results); i++)
        il_add(work->task->checks, il_value_copy(execution->warehouse->arena, il_at(results, i)));
    pthread_mutex_unlock(&execution->lock);
}

il_refused il_execution_refused(const il_execution *execution, il_arena *arena) {
    return (il_refused){arena, execution->host, execution->warehouse->config,
                        execution->plan->request.environment->name, execution->warehouse->events};
}

il_status il_work_check(il_work *work, il_check_scope scope, const il_sql *touched, il_error *err) {
    if (!*work->model->checks_digest) return IL_OK;
    const il_compiler compiler = il_work_compiler(work);
    il_refused refused = il_execution_refused(work->execution, work->arena);
    if (scope != IL_CHECKS_LATE) il_refused_forget(&refused, work->model);
    il_checking checking = {.arena = work->arena,
                            .cancel = work->cancel,
                            .compiler = &compiler,
                            .model = work->model,
                            .scope = scope,
                            .touched = touched,
                            .on_refusal = il_refused_keep,
                            .context = &refused};
    IL_TRY(il_work_connect(work, work->model->engine, &checking.connection, err));
    il_value *results = il_list(work->arena);
    il_status status = il_checks_run(&checking, results, err);
    if (scope != IL_CHECKS_OF_ROWS || status != IL_OK) keep_check_results(work, results);
    return status;
}

il_status il_work_check_early(il_work *work, const il_sql *touched, il_error *err) {
    if (work->batch.is_early) return il_work_check(work, IL_CHECKS_OF_ROWS, touched, err);
    work->task->owes_late_checks = il_model_has_late_checks(work->model);
    return il_work_check(work, IL_CHECKS_EARLY, touched, err);
}

il_window_request il_work_windows(const il_work *work) {
    const il_plan_request *request = &work->execution->plan->request;
    const size_t index = work->model->index;
    if (request->roles[index] != IL_SELECTED) return (il_window_request){0};
    if (request->repairs) return (il_window_request){.repair = &request->repairs[index]};
    return work->model->strategy == IL_INCREMENTAL_BY_TIME ? request->windows
                                                           : (il_window_request){0};
}

/* The versions themselves last, as the steps have them. */
il_inputs il_work_inputs(il_work *work) {
    il_execution *execution = work->execution;
    pthread_mutex_lock(&execution->lock);
    const il_inputs inputs =
        il_step_inputs(execution->warehouse->arena, execution->plan, work->step);
    pthread_mutex_unlock(&execution->lock);
    return inputs;
}

void il_work_stamp(il_work *work, il_build *build) {
    const il_window_request windows = il_work_windows(work);
    const il_inputs_kind earlier = work->late.earlier.inputs.kind;
    /* After a whole write, the windows themselves say what a bounded one has left out. */
    const bool is_partial =
        work->batch.is_early || ((windows.has_start || windows.has_end) &&
                                 (earlier == IL_INPUTS_UNKNOWN || earlier == IL_INPUTS_PARTIAL));
    build->inputs = is_partial ? (il_inputs){IL_INPUTS_PARTIAL} : il_work_inputs(work);
    build->sources = work->step->sources;
    build->readings = il_late_readings(work);
    build->places =
        work->step->places
            ? il_execution_keep(work->execution,
                                il_places_record(work->arena, work->step, work->settings_read))
            : "{}";
    build->helpers = work->model->python.helpers;
    build->checked = (il_checked){
        work->task->owes_late_checks || work->batch.is_early ? NULL : work->model->checks_digest};
    build->written_at = il_now();
}

void il_work_log(il_work *work, il_value *lines) {
    il_execution *execution = work->execution;
    il_error err = {0};
    for (size_t i = 0; i < il_size(lines); i++) {
        il_value *text = il_get(il_at(lines, i), "text");
        text->text = il_redact(work->arena, execution->warehouse->config, text->text);
    }
    if (!il_size(lines)) return;
    pthread_mutex_lock(&execution->lock);
    il_log_store(execution->warehouse->state, execution->run, work->model->name, lines, &err);
    pthread_mutex_unlock(&execution->lock);
    if (err.status)
        il_warn(execution->warehouse->events, "the log of %s was not stored: %s", work->model->name,
                err.message);
    il_error_clear(&err);
}

static il_status note_stream_columns(il_work *work, struct ArrowArrayStream *stream,
                                     il_error *err) {
    struct ArrowSchema schema = {0};
    if (stream->get_schema(stream, &schema) != 0)
        return il_fail(err, IL_EPYTHON, "its result has no readable schema");
    for (int64_t i = 0; i < schema.n_children; i++)
        IL_PUSH(work->arena, work->python_columns,
                il_strdup(work->arena, schema.children[i]->name));
    schema.release(&schema);
    return IL_OK;
}

static il_status prepare_from_python(il_work *work, il_write *write, const il_table *own_rows,
                                     il_error *err) {
    const il_execution *execution = work->execution;
    const il_python_model *python = &work->model->python;
    const il_compiler compiler = il_work_compiler(work);
    il_sql **inputs = IL_NEW_ARRAY(work->arena, il_sql *, python->parameters.count);
    for (size_t i = 0; i < python->parameters.count; i++)
        IL_TRY(il_compile_read(&compiler, python->parameters.items[i].upstream, &inputs[i], err));
    il_python_call *call = IL_NEW(work->arena, il_python_call);
    *call = (il_python_call){.arena = work->arena,
                             .host = execution->host,
                             .cancel = work->cancel,
                             .engines = execution->warehouse->engines,
                             .model = work->model,
                             .inputs = (const il_sql *const *)inputs,
                             .previous = own_rows,
                             .events = write->events,
                             .environment = execution->plan->request.environment->name,
                             .keeps_log = true};
    if (execution->plan->request.roles[work->model->index] == IL_SELECTED)
        call->cursor = execution->plan->request.cursor;
    il_status status = il_python_start(call, err);
    write->stream = status == IL_OK && call->rows.release ? &call->rows : NULL;
    if (write->stream) status = note_stream_columns(work, write->stream, err);
    if (status == IL_OK) status = il_write_prepare(write, err);
    status = il_python_finish(call, status, err);
    work->settings_read = call->settings_read;
    il_work_log(work, call->log);
    return status;
}

/* A run needs no start, as it reads only what is still to do. */
static void keep_to_batch(const il_batch *batch, il_window_request *windows) {
    windows->just_done = batch->read;
    if (batch->has_start && windows->restate) windows->start = batch->start;
    if (batch->is_early) windows->end = batch->end;
    windows->has_end |= batch->is_early;
}

il_status il_work_prepare_write(il_work *work, il_write *write, const il_table *own_rows,
                                il_error *err) {
    const il_model *model = work->model;
    const il_build *last = work->step->entry ? work->step->entry->build : NULL;
    write->arena = work->arena;
    write->events = work->execution->warehouse->events;
    if (!write->model) write->model = model;
    if (write->model == model) {
        write->windows = il_work_windows(work);
        il_late_instruct(work, write);
        keep_to_batch(&work->batch, &write->windows);
    }
    if (last && last->storage->kind == IL_STORED_TABLE && !last->storage->lost &&
        il_equal(last->storage->engine, model->engine->name))
        write->previous = &last->storage->table;
    IL_TRY(il_work_connect(work, model->engine, &write->connection, err));
    if (write->query) return il_write_prepare(write, err);
    if (model->language == IL_LANGUAGE_PYTHON)
        return prepare_from_python(work, write, own_rows, err);
    const il_compiler compiler = il_work_compiler(work);
    return il_write_prepare_compiled(write, &compiler, work->cancel, false, err);
}

void il_work_note_write(il_work *work, const il_write *write, il_storage *storage) {
    il_row_counts *sum = &work->task->rows;
    *sum = (il_row_counts){sum->inserted + write->rows.inserted, sum->updated + write->rows.updated,
                           sum->deleted + write->rows.deleted};
    storage->rows +=
        write->rows.inserted - (work->model->strategy == IL_SCD ? 0 : write->rows.deleted);
    storage->windows = il_execution_keep(work->execution, write->covered);
    if (write->covered) {
        pthread_mutex_lock(&work->execution->lock);
        work->batch.read = il_periods_union(work->arena, work->batch.read, write->read);
        work->task->windows =
            il_periods_describe(work->execution->warehouse->arena, work->batch.read);
        pthread_mutex_unlock(&work->execution->lock);
    }
    if (write->changed)
        storage->version = il_execution_keep(work->execution, il_random_token(work->arena));
}
