/* Writes that readers see the moment they commit: into a published table, an external one, or a
 * file. The checks therefore come before the commit. */
#include <assert.h>

#include "base/clock.h"
#include "base/fault.h"
#include "base/files.h"
#include "base/hash.h"
#include "engine/marker.h"
#include "exec/late.h"
#include "exec/objects.h"
#include "exec/publish.h"
#include "plan/freshness.h"
#include "plan/overdue.h"
#include "state/intent.h"

/* The records as they will be if the write commits. */
typedef struct draft {
    il_storage storage;
    il_build build;
} draft;

static draft draft_write(il_work *work, const il_write *write) {
    draft next = {*work->step->build->storage, *work->step->build};
    il_work_note_write(work, write, &next.storage);
    next.storage.ready = true;
    next.storage.accumulated |= work->step->action != IL_ACTION_BUILD;
    next.storage.unconfirmed = work->model->strategy == IL_APPEND;
    il_work_stamp(work, &next.build);
    next.build.duration = il_monotonic() - work->execution->started - work->task->started;
    return next;
}

static il_changes changes_of(il_work *work, const draft *next) {
    il_changes changes = {.arena = work->arena};
    il_changes_storage(&changes, &next->storage);
    il_changes_build(&changes, &next->build);
    if (!il_equal(next->storage.version, work->step->build->storage->version))
        il_changes_overwrite_others(&changes, &next->build);
    return changes;
}

static void adopt_draft(il_work *work, const draft *next) {
    pthread_mutex_lock(&work->execution->lock);
    *work->step->build->storage = next->storage;
    *work->step->build = next->build;
    pthread_mutex_unlock(&work->execution->lock);
    work->task->wrote = true;
}

static il_status open_intent(il_work *work, const il_intent *intent, const draft *next,
                             il_error *err) {
    const il_changes changes = changes_of(work, next);
    pthread_mutex_lock(&work->execution->lock);
    il_status status = il_intent_open(work->execution->warehouse->state, intent, &changes, err);
    pthread_mutex_unlock(&work->execution->lock);
    return status;
}

static il_status settle_intent(il_work *work, const il_intent *intent, il_error *err) {
    pthread_mutex_lock(&work->execution->lock);
    il_status status =
        il_intent_settle(work->execution->warehouse->state, intent->token, true, err);
    pthread_mutex_unlock(&work->execution->lock);
    return status;
}

static il_status commit_with_intent(il_work *work, const il_write *write, il_error *err) {
    const draft next = draft_write(work, write);
    il_intent intent = {.token = il_random_token(work->arena)};
    IL_PUSH(work->arena, intent.places, {work->model->engine->name, write->target.catalog});
    IL_TRY(il_marker_write(
        write->connection, write->target.catalog,
        il_format(work->arena, "model %s %s", next.storage.owner, work->model->name), intent.token,
        err));
    IL_TRY(open_intent(work, &intent, &next, err));
    work->is_unsettled = true;
    il_crash_point("write:intended");
    if (il_commit(write->connection, err) != IL_OK) return il_hint_unsettled(err);
    il_crash_point("write:committed");
    adopt_draft(work, &next);
    il_status status = settle_intent(work, &intent, err);
    work->is_unsettled = status != IL_OK;
    il_crash_point("write:settled");
    return status;
}

static il_status write_in_transaction(il_work *work, il_write *write, il_error *err) {
    /* Others may write to an external table, so its older rows are never taken as checked. */
    const bool others_passed =
        work->step->action == IL_ACTION_UPDATE &&
        il_has_passed(work->step->build->checked, work->model->checks_digest);
    IL_TRY(il_begin(write->connection, err));
    il_status status = il_write_apply(write, err);
    il_crash_point("write:applied");
    if (status == IL_OK)
        status = il_work_check_early(work, others_passed ? write->touched : NULL, err);
    if (status == IL_OK) status = commit_with_intent(work, write, err);
    if (status != IL_OK) il_rollback(write->connection);
    return status;
}

static il_status store(il_work *work, const il_changes *changes, il_error *err) {
    pthread_mutex_lock(&work->execution->lock);
    il_status status = il_changes_commit(work->execution->warehouse->state, changes, err);
    pthread_mutex_unlock(&work->execution->lock);
    return status;
}

static il_status store_draft(il_work *work, const draft *next, il_error *err) {
    const il_changes changes = changes_of(work, next);
    return store(work, &changes, err);
}

/* Without its build, so that a retry delivers again, and knows that the rows may be there. */
static il_status store_first_append(il_work *work, il_storage storage, il_error *err) {
    il_changes changes = {.arena = work->arena};
    storage.ready = true;
    il_changes_storage(&changes, &storage);
    return store(work, &changes, err);
}

/* Tries the write on a copy of the target, and checks that. */
static il_status rehearse(il_work *work, const il_write *real, il_error *err) {
    const il_table copy = il_scratch_table(real->connection, work->arena);
    il_write write = {.target = copy,
                      .target_exists = real->target_exists,
                      .target_is_private = true,
                      .query = real->query,
                      .is_retry = real->is_retry,
                      .covered = real->covered,
                      .abandoned = real->abandoned};
    if (real->target_exists) IL_TRY(il_scratch_clone(real->connection, &copy, &real->target, err));
    il_status status = il_work_prepare_write(work, &write, NULL, err);
    if (status == IL_OK) status = il_write_apply(&write, err);
    work->candidate = &copy;
    if (status == IL_OK) status = il_work_check_early(work, NULL, err);
    work->candidate = NULL;
    il_write_finish(&write);
    return status;
}

static il_status apply_alone(il_write *write, il_error *err) {
    il_crash_point("write:intended");
    IL_TRY(il_write_apply(write, err));
    il_crash_point("write:committed");
    return IL_OK;
}

/* Any other strategy can be repeated, so only this one has to learn whether it happened. */
static il_status append_with_intent(il_work *work, il_write *write, il_error *err) {
    const draft expected = draft_write(work, &(il_write){.changed = true});
    il_intent intent = {.token = il_random_token(work->arena)};
    IL_PUSH(work->arena, intent.places,
            {work->model->engine->name, il_table_label(work->arena, &write->target)});
    IL_TRY(open_intent(work, &intent, &expected, err));
    IL_TRY(il_marker_label_commits(write->connection, intent.token, err));
    const il_status status = apply_alone(write, err);
    il_error ignored = {0}; /* a label that stays is never looked for again */
    il_marker_label_commits(write->connection, NULL, &ignored);
    il_error_clear(&ignored);
    if (status != IL_OK) return il_hint_unsettled(err);
    IL_TRY(settle_intent(work, &intent, err));
    il_marker_forget_append(write->connection, intent.token);
    return IL_OK;
}

/* Without transactions the write is one statement. Until it is known to have happened, the state
 * says that the table has other rows, and has read only part of its input. */
static il_status write_alone(il_work *work, il_write *write, il_error *err) {
    draft unsure = {*work->step->build->storage, *work->step->build};
    unsure.storage.version = il_execution_keep(work->execution, il_random_token(work->arena));
    unsure.build.inputs = (il_inputs){IL_INPUTS_PARTIAL};
    work->is_unsettled = true;
    unsure.storage.unconfirmed = work->model->strategy == IL_APPEND;
    if (unsure.storage.ready)
        IL_TRY(store_draft(work, &unsure, err));
    else if (unsure.storage.unconfirmed)
        IL_TRY(store_first_append(work, unsure.storage, err));
    IL_TRY(work->model->strategy == IL_APPEND ? append_with_intent(work, write, err)
                                              : apply_alone(write, err));
    const draft next = draft_write(work, write);
    adopt_draft(work, &next);
    IL_TRY(store_draft(work, &next, err));
    work->is_unsettled = false;
    return IL_OK;
}

/* Evaluates the model once, into a scratch table, and gives a query for those rows. */
static il_status evaluate_aside(il_work *work, const il_table *own_rows, il_table *scratch,
                                const il_sql **query, il_error *err) {
    il_model plain = *work->model;
    plain.strategy = IL_REPLACE;
    plain.materialise = IL_MATERIALISE_VIRTUAL;
    il_connection *connection = NULL;
    IL_TRY(il_work_connect(work, plain.engine, &connection, err));
    *scratch = il_scratch_table(connection, work->arena);
    il_write write = {.model = &plain, .target = *scratch, .target_is_private = true};
    il_status status = il_work_prepare_write(work, &write, own_rows, err);
    if (status == IL_OK) status = il_write_apply(&write, err);
    il_write_finish(&write);
    *query = il_sql_format(work->arena, plain.engine->dialect, "SELECT * FROM %T", scratch);
    return status;
}

static bool is_unconfirmed(const il_storage *storage, const il_execution *execution,
                           const il_model *model) {
    return storage->unconfirmed && il_equal_nocase(storage->model, model->name) &&
           il_equal(storage->owner, execution->plan->request.environment->name);
}

static bool follows_unconfirmed(const il_work *work) {
    const il_records *records = work->execution->warehouse->records;
    for (size_t i = 0; i < records->storages.count; i++)
        if (is_unconfirmed(records->storages.items[i], work->execution, work->model)) return true;
    return false;
}

il_status il_confirm_deliveries(il_execution *execution, il_error *err) {
    const il_records *records = execution->warehouse->records;
    il_changes changes = {.arena = execution->warehouse->arena};
    for (size_t i = 0; i < records->storages.count; i++) {
        il_storage *storage = records->storages.items[i];
        const il_model *model = il_project_model(execution->plan->request.project, storage->model);
        if (!model || !is_unconfirmed(storage, execution, model) ||
            execution->tasks[model->index].step->action == IL_ACTION_NOTHING ||
            !execution->tasks[model->index].is_sound)
            continue;
        storage->unconfirmed = false;
        il_changes_storage(&changes, storage);
    }
    return il_changes_commit(execution->warehouse->state, &changes, err);
}

static bool wrote_to(il_arena *arena, const il_build *build, const il_table *target) {
    return build &&
           il_equal(il_table_label(arena, &build->storage->table), il_table_label(arena, target));
}

static il_status prepare_delivery(il_work *work, il_write *write, il_error *err) {
    il_execution *execution = work->execution;
    const il_build *past = work->step->past;
    il_session *session = NULL;
    pthread_mutex_lock(&execution->lock);
    write->is_retry = follows_unconfirmed(work);
    il_status status =
        il_warehouse_connect(execution->warehouse, work->model->engine->name, &session, err);
    if (status == IL_OK) status = il_session_ensure_schema(session, &write->target, err);
    if (status == IL_OK) status = il_session_ensure_markers(session, write->target.catalog, err);
    pthread_mutex_unlock(&execution->lock);
    IL_TRY(status);
    IL_TRY(il_table_exists(write->connection, &write->target, &write->target_exists, err));
    const il_build *published = work->step->entry ? work->step->entry->build : NULL;
    if (work->batch.has_start) return IL_OK;
    if (!write->target_exists)
        write->covered = NULL;
    else if (wrote_to(work->arena, past, &write->target))
        write->covered = past->storage->windows;
    else if (!write->covered && wrote_to(work->arena, published, &write->target))
        write->abandoned = il_storage_coverage(work->arena, published->storage).covered;
    return IL_OK;
}

il_status il_work_write_in_place(il_work *work, il_error *err) {
    if (work->task->new_build) work->step->build = work->task->new_build;
    const il_storage *storage = work->step->build->storage;
    /* Another environment's readers would see the write. */
    assert(storage->kind == IL_STORED_DELIVERY ||
           il_equal(storage->owner, work->execution->plan->request.environment->name));
    il_write write = {.target = storage->table, .target_exists = true, .covered = storage->windows};
    IL_TRY(il_work_connect(work, work->model->engine, &write.connection, err));
    if (work->step->action == IL_ACTION_DELIVER) IL_TRY(prepare_delivery(work, &write, err));
    if (work->step->action != IL_ACTION_DELIVER)
        IL_TRY(il_table_allow_changes(write.connection, &write.target, err));
    if (work->step->action == IL_ACTION_DELIVER && il_objects_in_doubt(work))
        IL_TRY(il_objects_align(work, false, err));
    IL_TRY(il_work_stage_checks(work, err));
    const bool transactional = il_has_transactions(write.connection);
    if (!transactional && *work->model->checks_digest) {
        il_table scratch;
        IL_TRY(evaluate_aside(work, &storage->table, &scratch, &write.query, err));
        IL_TRY(rehearse(work, &write, err));
    }
    il_status status = il_work_prepare_write(work, &write, &storage->table, err);
    if (status == IL_OK)
        status = transactional ? write_in_transaction(work, &write, err)
                               : write_alone(work, &write, err);
    if (status == IL_OK) il_late_record(work, &write, storage);
    il_write_finish(&write);
    return status;
}

/* With checks, the file gets the very rows that were checked. */
static il_status checked_rows(il_work *work, const il_sql **query, il_error *err) {
    if (!*work->model->checks_digest) {
        const il_compiler compiler = il_work_compiler(work);
        return il_compile_model(&compiler, work->model, (il_sql **)query, err);
    }
    il_table *scratch = IL_NEW(work->arena, il_table);
    IL_TRY(evaluate_aside(work, NULL, scratch, query, err));
    work->candidate = scratch;
    return il_work_check_early(work, NULL, err);
}

il_status il_work_deliver_file(il_work *work, il_error *err) {
    il_task *task = work->task;
    if (task->new_build) work->step->build = task->new_build;
    il_file_delivery file = {work->arena, work->execution->host, work->cancel, .model = work->model,
                             .events = work->execution->warehouse->events};
    IL_TRY(il_work_connect(work, work->model->engine, &file.connection, err));
    IL_TRY(checked_rows(work, &file.query, err));
    IL_TRY(il_write_file_aside(&file, err));
    il_crash_point("file:written");
    il_status status = il_cancel_check(file.cancel, err);
    if (status == IL_OK)
        status = work->model->partition_by.count
                     ? il_folder_move_into_place(file.aside, file.path, err)
                     : il_file_move_into_place(file.aside, file.path, err);
    il_remove_tree(file.aside);
    IL_TRY(status);
    il_crash_point("file:moved");
    draft next = draft_write(work, &(il_write){.rows.inserted = file.rows, .changed = true});
    next.storage.rows = file.rows;
    adopt_draft(work, &next);
    il_late_record(work, NULL, &next.storage);
    return store_draft(work, &next, err);
}
