/* Names and records what a run will make before it makes it, so a crash leaves nothing unknown. */
#include <assert.h>
#include <errno.h>

#include "base/clock.h"
#include "base/hash.h"
#include "exec/late.h"
#include "exec/views.h"
#include "plan/names.h"
#include "plan/revisions.h"
#include "state/changes.h"
#include "state/claims.h"

/* Whether the warehouse may be touched: no worker runs, or the lock is taken. */
static bool is_guarded(il_execution *execution) {
    return !execution->has_workers || pthread_mutex_trylock(&execution->lock) == EBUSY;
}

static il_table free_name(il_warehouse *warehouse, il_session *session, const il_model *model,
                          const char *fingerprint) {
    il_arena *arena = warehouse->arena;
    /* Other writers are choosing names too, but none has the id that this storage is about to get.
     */
    const int64_t first = il_lock_is_shared(warehouse->lock) ? warehouse->records->last_id + 1 : 1;
    for (int64_t attempt = first;; attempt++) {
        const il_table name =
            il_placed_name(arena, session->engine,
                           il_build_name(arena, session->engine->dialect, model->schema,
                                         model->table, fingerprint, attempt));
        const char *label = il_table_label(arena, &name);
        if (il_map_get(&session->taken, label) || il_map_get(&session->catalog.by_label, label))
            continue;
        il_map_put(&session->taken, label, label);
        return name;
    }
}

static const char *history_of(const il_model *model) {
    return il_model_holds_history(model) ? il_strategy_name(model->strategy) : NULL;
}

il_status il_reserve_storage(il_execution *execution, il_storage_kind kind, const il_model *model,
                             const il_engine_config *engine, const char *fingerprint,
                             il_storage **storage, il_error *err) {
    assert(is_guarded(execution));
    il_warehouse *warehouse = execution->warehouse;
    il_session *session = NULL;
    IL_TRY(il_warehouse_connect(warehouse, engine->name, &session, err));
    const il_table table = kind == IL_STORED_DELIVERY
                               ? model->target
                               : free_name(warehouse, session, model, fingerprint);
    if (kind != IL_STORED_DELIVERY) IL_TRY(il_session_ensure_schema(session, &table, err));
    *storage = IL_NEW(warehouse->arena, il_storage);
    **storage = (il_storage){
        .id = ++warehouse->records->last_id,
        .kind = kind,
        .model = model->name,
        .engine = engine->name,
        .table = table,
        .owner = execution->plan->request.environment->name,
        .version = il_random_token(warehouse->arena),
        .history = kind == IL_STORED_TRANSFER ? NULL : history_of(model),
        .reached_at = il_now(),
    };
    IL_PUSH(warehouse->arena, warehouse->records->storages, *storage);
    return IL_OK;
}

/* Its own record of a table that another environment's entry, or another fingerprint, also names.
 */
static bool needs_build_of_its_own(const il_execution *execution, const il_step *step) {
    if (step->action == IL_ACTION_KEEP) return true;
    const il_records *records = execution->warehouse->records;
    const il_build *build = step->entry ? step->entry->build : NULL;
    if (!build || (build != step->build && !step->only_if_changed)) return false;
    if (!il_equal(step->entry->fingerprint, step->fingerprint)) return true;
    for (size_t i = 0; !step->build && i < records->environments.count; i++) {
        const il_entry *other =
            il_environment_entry(records->environments.items[i], step->model->name);
        if (other && other != step->entry && other->build == build) return true;
    }
    return false;
}

static il_status reserve_build(il_execution *execution, il_task *task, il_changes *changes,
                               il_error *err) {
    il_warehouse *warehouse = execution->warehouse;
    const il_step *step = task->step;
    const bool is_new = il_step_writes(step) && !step->build;
    task->shares_build = needs_build_of_its_own(execution, step);
    if (!is_new && !task->shares_build) return IL_OK;
    il_build *build = task->new_build = IL_NEW(warehouse->arena, il_build);
    if (is_new) {
        IL_TRY(il_reserve_storage(execution, il_model_storage_kind(step->model), step->model,
                                  step->model->engine, step->fingerprint, &build->storage, err));
        il_changes_storage(changes, build->storage);
    } else {
        *build = *step->build;
    }
    build->id = ++warehouse->records->last_id;
    build->fingerprint = step->fingerprint;
    return IL_OK;
}

static void draft_entry(il_arena *arena, const il_config *config, il_task *task,
                        il_changes *definitions) {
    const il_step *step = task->step;
    const il_model *model = step->model;
    il_entry *entry = task->new_entry = IL_NEW(arena, il_entry);
    *entry = (il_entry){model->name,       model->schema,     model->table,
                        step->fingerprint, model->own_digest, model->entry_digest};
    if (step->change == IL_UNCHANGED && il_equal(step->entry->checks_digest, model->entry_digest)) {
        entry->definition_digest = step->entry->definition_digest;
        return;
    }
    entry->definition = il_model_definition(arena, config, model);
    entry->definition_digest = il_digest(arena, entry->definition);
    il_changes_definition(definitions, entry);
}

/* The state was lost, or another copy of the project has published with a state of its own. */
static il_status refuse_unknown_history(il_execution *execution, const il_session *session,
                                        const il_step *step, il_error *err) {
    il_arena *arena = execution->warehouse->arena;
    const il_model *model = step->model;
    if (step->entry || execution->forced || !il_plan_in_production(execution->plan) ||
        !il_model_holds_history(model))
        return IL_OK;
    const il_table view = il_placed_name(
        arena, session->engine,
        il_view_name(arena, session->engine->dialect, IL_PRODUCTION, model->schema, model->table));
    if (!il_session_find(arena, session, &view)) return IL_OK;
    il_error_set(err, IL_EREFUSED, model->location,
                 "%s serves a table that the state has no record of, and building \"%s\" afresh "
                 "would leave that history behind",
                 il_table_label(arena, &view), model->name);
    return il_hint(err, "restore the state that published it, or add --force");
}

/* What could refuse the publication is asked now, before any work is spent or rows are written. */
static il_status prepare_session(il_execution *execution, const il_step *step, il_error *err) {
    if (step->inlined) return IL_OK;
    const il_model *model = step->model;
    il_session *session = NULL;
    IL_TRY(il_warehouse_connect(execution->warehouse, il_step_engine(step), &session, err));
    if (step->action == IL_ACTION_UPDATE || model->batch)
        IL_TRY(il_session_ensure_markers(session, NULL, err));
    if (il_model_storage_kind(model) == IL_STORED_DELIVERY) return IL_OK;
    if (il_view_name_is_free(execution->warehouse, session,
                             execution->plan->request.environment->name, model->schema,
                             model->table, err) == IL_OK)
        return refuse_unknown_history(execution, session, step, err);
    return il_error_locate(err, model->location);
}

/* What this run adds comes on top of versions that stay, so it fits the tidied record too. */
static void tidy_revisions(const il_warehouse *warehouse, il_changes *changes) {
    const il_compaction tidied = il_revisions_compact(warehouse->arena, warehouse->records);
    for (size_t i = 0; i < tidied.stored.count; i++)
        il_changes_revision(changes, tidied.stored.items[i]);
    for (size_t i = 0; i < tidied.forgotten.count; i++)
        il_changes_forget_revision(changes, tidied.forgotten.items[i]);
}

il_status il_reserve_tasks(il_execution *execution, il_error *err) {
    assert(is_guarded(execution));
    il_warehouse *warehouse = execution->warehouse;
    const size_t count = execution->plan->count;
    il_changes changes = {.arena = warehouse->arena};
    int64_t needed = 0;
    for (size_t i = 0; i < count; i++) needed += execution->tasks[i].reports ? 2 : 0;
    IL_TRY(il_ids_set_aside(warehouse->state, warehouse->records, needed, err));
    const int64_t last_id = warehouse->records->last_id;
    for (size_t i = 0; i < count; i++)
        if (execution->tasks[i].reports)
            IL_TRY(prepare_session(execution, execution->tasks[i].step, err));
    if (!warehouse->records->has_other_writers) tidy_revisions(warehouse, &changes);
    il_late_prepare(execution, &changes);
    for (size_t i = 0; i < count; i++)
        if (execution->tasks[i].reports)
            IL_TRY(reserve_build(execution, &execution->tasks[i], &changes, err));
    for (size_t i = 0; i < count; i++)
        if (execution->tasks[i].reports)
            draft_entry(warehouse->arena, execution->warehouse->config, &execution->tasks[i],
                        &changes);
    il_changes_reserved(&changes, warehouse->state, last_id, warehouse->records->last_id);
    return il_changes_commit(warehouse->state, &changes, err);
}

il_status il_reserve_late_build(il_execution *execution, il_task *task, il_error *err) {
    assert(is_guarded(execution));
    il_warehouse *warehouse = execution->warehouse;
    il_changes changes = {.arena = warehouse->arena};
    task->step->action = IL_ACTION_BUILD;
    task->step->build = NULL;
    IL_TRY(il_ids_set_aside(warehouse->state, warehouse->records, 2, err));
    const int64_t last_id = warehouse->records->last_id;
    IL_TRY(reserve_build(execution, task, &changes, err));
    il_changes_reserved(&changes, warehouse->state, last_id, warehouse->records->last_id);
    return il_changes_commit(warehouse->state, &changes, err);
}

/* A storage that the task has not made may be another writer's, and changed since it was read. */
static bool has_made_storage(const il_task *task) {
    const il_step *step = task->step;
    return step->action == IL_ACTION_BUILD &&
           !(step->entry && step->entry->build &&
             step->entry->build->storage == step->build->storage);
}

static void store_build(const il_warehouse *warehouse, const il_task *task, il_changes *changes) {
    const il_build *build = task->step->build;
    const bool is_borrowed = il_lock_is_shared(warehouse->lock) && !task->wrote;
    if (is_borrowed && build != task->new_build)
        il_changes_checked(changes, build);
    else
        il_changes_build(changes, build);
    if (is_borrowed && build == task->new_build && build->storage->history)
        il_changes_overwritten_since(changes, build);
}

il_status il_store_tasks(il_execution *execution, il_task *tasks, size_t count, il_error *err) {
    assert(is_guarded(execution));
    il_changes changes = {.arena = execution->warehouse->arena};
    for (size_t i = 0; i < count; i++)
        if (tasks[i].unstored && has_made_storage(&tasks[i]))
            il_changes_storage(&changes, tasks[i].step->build->storage);
    for (size_t i = 0; i < count; i++)
        if (tasks[i].unstored) store_build(execution->warehouse, &tasks[i], &changes);
    for (size_t i = 0; i < count; i++)
        if (tasks[i].revision.version) il_changes_revision(&changes, &tasks[i].revision);
    IL_TRY(il_changes_commit(execution->warehouse->state, &changes, err));
    for (size_t i = 0; i < count; i++) {
        tasks[i].unstored = false;
        tasks[i].revision.version = NULL;
    }
    return IL_OK;
}
