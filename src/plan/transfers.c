#include "plan/transfers.h"

static bool is_usable_copy(const il_storage *storage) {
    return storage->kind == IL_STORED_TRANSFER && storage->ready && !storage->lost;
}

/* Whether a copy of its rows can stand for them later. */
static bool has_settled_rows(const il_step *step) {
    return step->version && !(step->unobservable && il_step_is_live(step));
}

il_storage *il_transfer_of(const il_records *records, const char *version,
                           const il_engine_config *engine) {
    for (size_t i = records->storages.count; i--;) {
        il_storage *storage = records->storages.items[i];
        if (is_usable_copy(storage) && il_equal(storage->version, version) &&
            il_equal(storage->engine, engine->name))
            return storage;
    }
    return NULL;
}

il_storage *il_transfer_find(const il_records *records, const il_step *upstream,
                             const il_engine_config *engine) {
    return has_settled_rows(upstream) ? il_transfer_of(records, upstream->version, engine) : NULL;
}

static const char *copy_key(il_arena *arena, const char *version, const char *engine) {
    return il_format(arena, "version %s %s", version, engine);
}

/* Notes what `engine` needs to read `models`, and marks the inlined ones, whose queries will run.
 */
static void note_reads(il_plan *plan, il_models models, const il_engine_config *engine, bool *runs,
                       il_map *noted) {
    for (size_t i = 0; i < models.count; i++) {
        const il_step *upstream = il_plan_step(plan, models.items[i]);
        if (!il_equal(il_step_engine(upstream), engine->name)) {
            const char *key =
                il_format(plan->arena, "%zu %zu", upstream->model->index, engine->index);
            if (il_map_get(noted, key) ||
                (has_settled_rows(upstream) &&
                 il_map_get(noted, copy_key(plan->arena, upstream->version, engine->name))))
                continue;
            il_map_put(noted, key, key);
            IL_PUSH(plan->arena, plan->transfers, {upstream, engine});
        }
        runs[upstream->model->index] |= upstream->inlined;
    }
}

void il_plan_transfers(il_plan *plan) {
    if (plan->request.project->config->engines.count < 2) return;
    bool *runs = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    il_map noted = il_map_new_exact(plan->arena); /* the copies that exist, or are planned */
    for (size_t i = 0; i < plan->request.records->storages.count; i++) {
        const il_storage *storage = plan->request.records->storages.items[i];
        if (is_usable_copy(storage))
            il_map_put(&noted, copy_key(plan->arena, storage->version, storage->engine), storage);
    }
    for (size_t i = plan->count; i--;) {
        const il_step *step = &plan->steps[i];
        const il_model *model = step->model;
        const bool checked = step->action == IL_ACTION_CHECK || step->action == IL_ACTION_INLINE;
        if (il_step_writes(step) || checked)
            note_reads(plan, model->check_upstreams, model->engine, runs, &noted);
        if (runs[i] || il_step_writes(step) || (checked && step->inlined && *model->checks_digest))
            note_reads(plan, model->upstreams, model->engine, runs, &noted);
    }
}
