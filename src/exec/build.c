/* Makes a new table or view, which nothing can see until it is published. */
#include <assert.h>

#include "base/fault.h"
#include "exec/carry.h"
#include "exec/content.h"
#include "exec/late.h"

static il_status build_view(il_work *work, il_storage *storage, il_error *err) {
    const il_compiler compiler = il_work_compiler(work);
    il_connection *connection = NULL;
    il_sql *query = NULL;
    IL_TRY(il_work_connect(work, work->model->engine, &connection, err));
    IL_TRY(il_compile_model(&compiler, work->model, &query, err));
    pthread_mutex_lock(&work->execution->lock);
    for (size_t i = 0; i < work->reads.count; i++)
        IL_PUSH(work->execution->warehouse->arena, storage->reads, work->reads.items[i]);
    pthread_mutex_unlock(&work->execution->lock);
    return il_view_create(connection, &storage->table, query, err);
}

static il_status build_table(il_work *work, il_storage *storage, il_error *err) {
    const il_storage *past = work->step->past ? work->step->past->storage : NULL;
    il_write write = {.target = storage->table, .target_is_private = true};
    if (past && il_model_accumulates(work->model)) {
        IL_TRY(il_work_copy(work, past, &storage->table, &storage->rows, err));
        write.target_exists = true;
        write.covered = past->windows;
        write.is_redefined = !il_equal(work->step->past->fingerprint, work->step->fingerprint) &&
                             work->execution->plan->request.forward_only;
    }
    if (!past) IL_TRY(il_take_over_history(work, storage, &write.target_exists, err));
    storage->accumulated = past || write.target_exists;
    const il_table *own_rows = past && !write.target_exists ? &past->table : &storage->table;
    il_status status =
        il_work_prepare_write(work, &write, storage->accumulated ? own_rows : NULL, err);
    if (status == IL_OK) status = il_write_apply(&write, err);
    if (status == IL_OK) il_work_note_write(work, &write, storage);
    if (status == IL_OK && past && work->step->change != IL_UNCHANGED)
        status = il_carry_verify(work, &write, err);
    if (status == IL_OK) il_late_record(work, &write, storage);
    il_write_finish(&write);
    return status;
}

static bool same_columns(il_columns left, il_columns right) {
    for (size_t i = 0; left.count == right.count && i < left.count; i++)
        if (!il_equal(left.items[i].name, right.items[i].name) ||
            !il_equal(left.items[i].type, right.items[i].type))
            return false;
    return left.count == right.count;
}

static il_status compare_content(il_work *work, const il_storage *old, const il_storage *fresh,
                                 bool *same, il_error *err) {
    const il_dialect *dialect = work->model->engine->dialect;
    il_connection *connection = NULL;
    il_columns before = {0}, after = {0};
    *same = false;
    if (old->rows != fresh->rows) return IL_OK;
    IL_TRY(il_work_connect(work, work->model->engine, &connection, err));
    IL_TRY(il_describe_table(connection, work->arena, &old->table, &before, err));
    IL_TRY(il_describe_table(connection, work->arena, &fresh->table, &after, err));
    if (!same_columns(before, after)) return IL_OK;
    return il_same_content(connection, work->arena,
                           il_sql_format(work->arena, dialect, "SELECT * FROM %T", &old->table),
                           il_sql_format(work->arena, dialect, "SELECT * FROM %T", &fresh->table),
                           after, work->step->order_shows, same, err);
}

/* If the content came out the same, the published table stays, and so does its version. */
static il_status stop_if_same(il_work *work, il_error *err) {
    il_step *step = work->step;
    il_build *published = step->entry->build, *fresh = step->build;
    bool same = false;
    IL_TRY(compare_content(work, published->storage, fresh->storage, &same, err));
    if (!same) return IL_OK;
    fresh->storage = published->storage;
    if (!work->task->shares_build) {
        fresh->id = published->id;
        fresh->older = published->older;
        *published = *fresh;
        step->build = published;
    }
    return IL_OK;
}

il_status il_work_build(il_work *work, il_error *err) {
    il_step *step = work->step;
    il_storage *storage = work->task->new_build->storage;
    assert(!storage->ready); /* so no reader has it */
    step->build = work->task->new_build;
    IL_TRY(storage->kind == IL_STORED_VIEW ? build_view(work, storage, err)
                                           : build_table(work, storage, err));
    il_crash_point("build:written");
    IL_TRY(il_work_check_early(work, NULL, err));
    il_work_stamp(work, step->build);
    if (step->only_if_changed && storage->kind == IL_STORED_TABLE &&
        !il_model_accumulates(work->model))
        IL_TRY(stop_if_same(work, err));
    pthread_mutex_lock(&work->execution->lock);
    storage->ready = step->build->storage == storage;
    pthread_mutex_unlock(&work->execution->lock);
    work->task->wrote = work->task->unstored = true;
    return IL_OK;
}
