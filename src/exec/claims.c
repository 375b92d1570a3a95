#include "exec/claims.h"

#include "state/claims.h"
#include "state/load.h"

static void add_build(il_arena *arena, il_ids *ids, const il_build *build) {
    if (build) IL_PUSH(arena, *ids, build->storage->id);
}

static void add_entries(il_arena *arena, il_ids *ids, const il_environment *environment) {
    for (size_t i = 0; i < environment->entries.count; i++)
        add_build(arena, ids, environment->entries.items[i]->build);
}

static il_status claim(il_warehouse *warehouse, il_ids ids, il_error *err) {
    il_changes changes = {.arena = warehouse->arena};
    il_changes_claim(&changes, warehouse->state, ids);
    IL_TRY(il_changes_commit(warehouse->state, &changes, err));
    il_lock_end_turn(warehouse->lock);
    return IL_OK;
}

il_status il_claim_plan(il_warehouse *warehouse, const il_plan *plan, il_error *err) {
    if (!il_lock_is_shared(warehouse->lock)) return IL_OK;
    il_arena *arena = warehouse->arena;
    const il_records *records = warehouse->records;
    il_ids ids = {0};
    for (size_t i = 0; i < plan->count; i++) {
        add_build(arena, &ids, plan->steps[i].build);
        add_build(arena, &ids, plan->steps[i].past);
    }
    /* Tables that may be kept are compared with these. */
    if (plan->request.production)
        add_entries(arena, &ids, plan->request.production->request.environment);
    /* Which copy serves is known only once the upstream has run. */
    for (size_t i = 0; i < records->storages.count; i++)
        if (records->storages.items[i]->kind == IL_STORED_TRANSFER &&
            records->storages.items[i]->ready)
            IL_PUSH(arena, ids, records->storages.items[i]->id);
    return claim(warehouse, ids, err);
}

il_status il_claim_entries(il_warehouse *warehouse, const il_environment *environment,
                           il_error *err) {
    if (!il_lock_is_shared(warehouse->lock)) return IL_OK;
    il_ids ids = {0};
    add_entries(warehouse->arena, &ids, environment);
    return claim(warehouse, ids, err);
}

/* By model index, whether the run has written rows that were made from its own. */
static const bool *find_read(const il_execution *execution) {
    bool *is_read = IL_NEW_ARRAY(execution->warehouse->arena, bool, execution->plan->count);
    for (size_t i = execution->plan->count; i--;) {
        const il_task *task = &execution->tasks[i];
        const il_models upstreams = task->step->model->upstreams;
        for (size_t j = 0; j < upstreams.count; j++)
            is_read[upstreams.items[j]->index] |=
                il_step_is_live(task->step) ? is_read[i] : task->wrote;
    }
    return is_read;
}

void il_warn_of_moved_tables(const il_execution *execution) {
    const il_warehouse *warehouse = execution->warehouse;
    if (!il_lock_is_shared(warehouse->lock) || il_plan_in_production(execution->plan)) return;
    const bool *is_read = find_read(execution);
    il_records *now = NULL;
    il_error unread = {0};
    il_records_load(warehouse->state, warehouse->arena, &now, &unread);
    il_error_clear(&unread);
    for (size_t i = 0; now && i < execution->plan->count; i++) {
        const il_step *step = execution->tasks[i].step;
        const il_build *read = step->past ? step->past : step->build;
        const il_storage *present = read ? il_records_storage(now, read->storage->id) : NULL;
        if (!present || !present->ready || il_equal(present->version, read->storage->version) ||
            !((step->past && execution->tasks[i].wrote) || is_read[i]))
            continue;
        il_warn(warehouse->events,
                "prod wrote to %s while this run read it, so what is built on it may mix older "
                "and newer rows; `interlace verify -e %s` tells",
                step->model->name, warehouse->writer);
    }
}
