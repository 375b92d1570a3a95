#include "exec/confirm.h"

#include "exec/column_types.h"
#include "exec/content.h"
#include "exec/published.h"

/* One upstream, as the kept table read it and as it is. */
typedef struct pair {
    il_work *work;
    const il_step *upstream;
    il_connection *connection;
    const il_sql *before, *after;
    il_columns old_columns, new_columns;
} pair;

/* What some readers take from it. */
typedef struct use {
    il_map columns;
    bool every_column, in_order;
} use;

static const il_plan *plan_that_kept(const il_plan *plan, const il_step *step) {
    return step->proposal == step ? plan : plan->request.production;
}

static il_status open_pair(pair *self, il_error *err) {
    il_work *work = self->work;
    const il_plan_request *then = &plan_that_kept(work->execution->plan, work->step)->request;
    const il_model *model = self->upstream->model;
    const il_model *published =
        then->published ? il_project_model(then->published, model->name) : NULL;
    const il_engine_config *engine =
        il_config_engine(work->execution->warehouse->config, il_step_engine(self->upstream));
    const il_compiler now = il_work_compiler_on(work, engine ? engine : model->engine);
    const il_compiler earlier = il_compiler_as_published(now, then->records, then->environment);
    il_sql *before = NULL, *after = NULL;
    pthread_mutex_lock(&work->execution->lock);
    const il_status status = il_compile_read(&earlier, published ? published : model, &before, err);
    pthread_mutex_unlock(&work->execution->lock);
    IL_TRY(status);
    IL_TRY(il_compile_read(&now, model, &after, err));
    self->before = before;
    self->after = after;
    IL_TRY(il_work_connect(work, now.engine, &self->connection, err));
    IL_TRY(il_describe(self->connection, work->arena, before, &self->old_columns, err));
    return il_describe(self->connection, work->arena, after, &self->new_columns, err);
}

static void add_use(const pair *self, use *sum, const il_step *reader) {
    const il_origins read = reader->proposal->columns_read;
    sum->in_order |= reader->needs_order;
    for (size_t i = 0; i < read.count; i++) {
        const il_origin *origin = &read.items[i];
        if (!il_equal(origin->table, self->upstream->model->name)) continue;
        if (origin->column && il_column_find(self->old_columns, origin->column))
            il_map_put(&sum->columns, origin->column, origin);
        else if (!origin->possible || !origin->column || il_equal(origin->column, IL_EVERY_COLUMN))
            sum->every_column = true;
    }
}

static il_status compare(const pair *self, const use *used, bool *same, il_error *err) {
    il_columns columns = {0};
    *same = false;
    for (size_t i = 0; i < self->old_columns.count; i++) {
        const il_column *old = &self->old_columns.items[i];
        if (!used->every_column && !il_map_get(&used->columns, old->name)) continue;
        const il_column *new = il_column_find(self->new_columns, old->name);
        if (!new || !il_equal(new->type, old->type)) return IL_OK;
        IL_PUSH(self->work->arena, columns, *old);
    }
    return il_same_content(self->connection, self->work->arena, self->before, self->after, columns,
                           used->in_order, same, err);
}

/* One comparison usually serves all the readers that would keep their tables. */
static il_status compare_for_all(const pair *self, il_likeness *result, il_error *err) {
    const il_plan *plan = self->work->execution->plan;
    const il_models readers = self->upstream->model->downstreams;
    use all = {il_map_new(self->work->arena)};
    size_t count = 0;
    for (size_t i = 0; i < readers.count; i++) {
        const il_step *reader = il_plan_step(plan, readers.items[i]);
        if (!reader->proposal ||
            plan_that_kept(plan, reader) != plan_that_kept(plan, self->work->step))
            continue;
        add_use(self, &all, reader);
        count++;
    }
    bool same = false;
    IL_TRY(compare(self, &all, &same, err));
    *result = same ? IL_SAME_FOR_ALL : count == 1 ? IL_DIFFERS_FOR_ALL : IL_DIFFERS_FOR_SOME;
    return IL_OK;
}

static il_status compare_upstream(il_work *work, const il_model *model, bool *same, il_error *err) {
    il_task *task = &work->execution->tasks[model->index];
    il_likeness *shared = &task->comparisons[work->step->proposal == work->step];
    pair self = {work, task->step};
    pthread_mutex_lock(&task->transfer_lock);
    il_status status = *shared == IL_SAME_FOR_ALL ? IL_OK : open_pair(&self, err);
    if (status == IL_OK && *shared == IL_NOT_COMPARED) status = compare_for_all(&self, shared, err);
    const il_likeness result = *shared;
    pthread_mutex_unlock(&task->transfer_lock);
    *same = result == IL_SAME_FOR_ALL;
    if (status != IL_OK || result != IL_DIFFERS_FOR_SOME) return status;
    use own = {il_map_new(work->arena)};
    add_use(&self, &own, work->step);
    return compare(&self, &own, same, err);
}

il_status il_confirm_inputs(il_work *work, const il_model **differing, il_error *err) {
    const il_plan *plan = work->execution->plan;
    *differing = NULL;
    for (size_t i = 0; !*differing && i < work->model->upstreams.count; i++) {
        const il_model *model = work->model->upstreams.items[i];
        if (il_equal(il_plan_step(plan, model)->version,
                     il_plan_step(plan_that_kept(plan, work->step), model)->version_before))
            continue;
        bool same = false;
        il_error failure = {0}; /* the old table may be gone, which proves nothing */
        if (compare_upstream(work, model, &same, &failure) != IL_OK || !same) *differing = model;
        il_error_clear(&failure);
    }
    return il_cancel_check(work->cancel, err);
}
