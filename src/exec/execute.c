#include "exec/execute.h"
#include "exec/interruption.h"

#include <assert.h>

#include "base/clock.h"
#include "base/fault.h"
#include "exec/claims.h"
#include "exec/drop.h"
#include "exec/late.h"
#include "exec/publish.h"
#include "exec/task.h"
#include "exec/views.h"
#include "state/history.h"
#include "state/lock.h"

enum { MOST_ERRORS_SHOWN = 20 };

const char *il_outcome_name(il_outcome outcome) {
    static const char *const names[] = {"skipped", "ok", "failed", "cancelled"};
    return names[outcome];
}

void il_put_row_counts(il_value *object, il_row_counts rows) {
    il_put_int(object, "inserted", rows.inserted);
    il_put_int(object, "updated", rows.updated);
    il_put_int(object, "deleted", rows.deleted);
}

/* After a failure nothing is removed, since what stays as it was may read it. */
static il_environment *next_environment(const il_execution *execution, bool removes,
                                        bool *differs) {
    const il_plan *plan = execution->plan;
    const il_environment *before = plan->request.environment;
    il_arena *arena = execution->warehouse->arena;
    il_environment *after = il_environment_new(arena, before->name);
    *differs = removes && plan->removals.count;
    for (size_t i = 0; i < plan->count; i++) {
        const il_task *task = &execution->tasks[i];
        il_entry *entry = task->step->entry;
        if (task->new_entry && task->is_sound) {
            task->new_entry->build = task->step->build;
            if (!il_entry_same(entry, task->new_entry)) entry = task->new_entry;
        }
        /* A write in place counts as a publication too, unless it is one of a daemon's many. */
        *differs |= entry != task->step->entry ||
                    (task->wrote && task->is_sound && !plan->request.published_only);
        if (entry) il_environment_add(arena, after, entry);
    }
    for (size_t i = 0; !removes && i < before->entries.count; i++)
        if (!il_environment_entry(after, before->entries.items[i]->model))
            il_environment_add(arena, after, before->entries.items[i]);
    return after;
}

/* Nobody asked for this, so a failure only leaves the tables to gc. */
static void trim(il_warehouse *warehouse, const il_environment *before,
                 const il_environment *after) {
    il_storages kept;
    il_error ignored = {0};
    if (il_kept_storages_load(warehouse->state, warehouse->arena, warehouse->records, after, &kept,
                              &ignored) == IL_OK)
        il_drop_quietly(warehouse, il_storages_superseded(warehouse->arena, warehouse->records,
                                                          kept, before, after));
    il_error_clear(&ignored);
}

static il_status publish(il_execution *execution, bool is_whole, il_error *err) {
    il_warehouse *warehouse = execution->warehouse;
    const il_environment *before = execution->plan->request.environment;
    bool differs = false;
    il_environment *after =
        next_environment(execution, is_whole && execution->plan->request.removes, &differs);
    warehouse->has_deployed |= !differs && il_plan_in_production(execution->plan);
    if (!differs) return il_views_sync(warehouse, before, before, err);
    const il_publication publication = {before, after, execution->command,
                                        .starts_afresh = execution->plan->request.full_refresh};
    IL_TRY(il_publish(warehouse, &publication, err));
    execution->published = after;
    trim(warehouse, before, after);
    return IL_OK;
}

static il_status gather_errors(il_execution *execution, il_error *err) {
    size_t failures = 0;
    for (size_t i = 0; i < execution->plan->count; i++) {
        const il_task *task = &execution->tasks[i];
        if (task->outcome != IL_FAILED) continue;
        if (!failures) il_late_explain_failures(execution);
        if (failures++ >= MOST_ERRORS_SHOWN) continue;
        il_error copy = {0};
        il_error_from_value(&copy, il_error_to_value(execution->warehouse->arena, &task->error),
                            IL_EENGINE);
        il_error_append(err, &copy);
    }
    il_error last = {0};
    if (il_cancelled(execution->warehouse->cancel))
        il_explain_interruption(execution, &last);
    else if (failures > MOST_ERRORS_SHOWN)
        il_error_set(&last, err->status, (il_location){0},
                     "%zu more models failed; `interlace runs %d` has their errors",
                     failures - MOST_ERRORS_SHOWN, (int)execution->run);
    return il_error_append(err, &last);
}

static void forget_refusals(const il_execution *execution) {
    const il_plan *plan = execution->plan;
    const il_refused refused = il_execution_refused(execution, execution->warehouse->arena);
    if (plan->request.published_only || !il_refused_any(&refused)) return;
    if (plan->request.removes) il_refused_forget(&refused, NULL);
    for (size_t i = 0; !plan->request.removes && i < plan->count; i++)
        if (plan->request.roles[i] != IL_UNSELECTED)
            il_refused_forget(&refused, plan->steps[i].model);
}

static il_status run_and_publish(il_execution *execution, il_error *err) {
    IL_TRY(il_reserve_tasks(execution, err));
    il_crash_point("build:reserved");
    execution->has_workers = true;
    il_pool_run(execution);
    execution->has_workers = false;
    il_crash_point("build:finished");
    il_error unstored = {0};
    il_store_tasks(execution, execution->tasks, execution->plan->count, &unstored);
    il_crash_point("build:recorded");
    gather_errors(execution, err);
    const bool publishes =
        !unstored.status &&
        (!err->status || (execution->keeps_going && !il_cancelled(execution->warehouse->cancel)));
    execution->has_published = publishes && publish(execution, !err->status, &unstored) == IL_OK;
    if (execution->has_published) il_confirm_deliveries(execution, &unstored);
    const il_status status = il_error_append(err, &unstored);
    if (status == IL_OK) il_warn_of_moved_tables(execution);
    if (status == IL_OK) forget_refusals(execution);
    il_drop_unready(execution->warehouse);
    return status;
}

il_status il_execute_plan(il_execution *execution, il_error *err) {
    assert(il_state_is_under_lock(execution->warehouse->state));
    il_step *steps = NULL;
    const il_plan *plan = execution->plan =
        il_plan_copy(execution->warehouse->arena, execution->plan, &steps);
    execution->started = il_monotonic();
    execution->published = plan->request.environment;
    execution->tasks = IL_NEW_ARRAY(execution->warehouse->arena, il_task, plan->count);
    pthread_mutex_init(&execution->lock, NULL);
    for (size_t i = 0; i < plan->count; i++) {
        execution->tasks[i].step = &steps[i];
        execution->tasks[i].reports = plan->steps[i].action != IL_ACTION_NOTHING;
        pthread_mutex_init(&execution->tasks[i].transfer_lock, NULL);
    }
    il_status status = run_and_publish(execution, err);
    for (size_t i = 0; i < plan->count; i++) {
        il_task *task = &execution->tasks[i];
        pthread_mutex_destroy(&task->transfer_lock);
        if (task->error.arena) il_arena_adopt(execution->warehouse->arena, task->error.arena);
    }
    pthread_mutex_destroy(&execution->lock);
    return status;
}
