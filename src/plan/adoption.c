#include "plan/adoption.h"

#include "plan/freshness.h"
#include "plan/places.h"

/* An environment that publishes the build, production before others; or NULL. */
static const char *publisher(const il_records *records, const il_step *step,
                             const il_build *build) {
    const char *found = NULL;
    for (size_t i = 0; i < records->environments.count; i++) {
        const il_environment *environment = records->environments.items[i];
        const il_entry *entry = il_environment_entry(environment, step->model->name);
        if (entry && entry->build == build && !il_equal(found, IL_PRODUCTION))
            found = environment->name;
    }
    return found;
}

static bool failed_these_checks(const il_step *step, const il_build *build) {
    return build->checked.failed && il_equal(build->checked.digest, step->model->checks_digest);
}

static bool may_adopt(const il_plan *plan, const il_step *step, const il_build *build,
                      const char *published_in) {
    if (failed_these_checks(step, build) || !il_build_is_current(plan->arena, plan, step, build))
        return false;
    if (step->past && step->past->storage != build->storage) return false;
    if (il_equal(published_in, IL_PRODUCTION) && !il_plan_in_production(plan)) return true;
    if (step->past || build->storage->accumulated) return false;
    if (build->storage->history && build->storage->claimed) return false; /* it may be written to */
    if (il_step_reads_elsewhere(step) && !build->places && build->storage->kind != IL_STORED_VIEW &&
        !il_equal(build->storage->owner, plan->request.environment->name))
        return false; /* nobody knows which databases it read */
    if (!il_equal(build->helpers, step->model->python.helpers)) return false;
    if (!step->unobservable || build->storage->kind == IL_STORED_VIEW) return true;
    /* Its input may have moved on: trust it only while it is the latest look at that input. */
    const il_build *own = step->entry ? step->entry->build : NULL;
    return published_in && (!own || own->written_at <= build->written_at);
}

/* A delivery that went out, though its publication did not follow, is not repeated. */
static il_build *unpublished_delivery(const il_plan *plan, const il_step *step, il_build *build) {
    const il_records *records = plan->request.records;
    const char *environment = plan->request.environment->name;
    if (!il_equal(build->storage->owner, environment)) return NULL;
    for (size_t i = records->storages.count; records->storages.items[--i] != build->storage;) {
        const il_storage *later = records->storages.items[i];
        if (later->ready && il_equal_nocase(later->model, step->model->name) &&
            il_equal(later->owner, environment))
            return NULL;
    }
    if (step->model->strategy == IL_APPEND) return build;
    /* It was published and has left since, so anything may have become of its target. */
    if (build->storage->reached_at > build->written_at) return NULL;
    return !step->unobservable && il_build_is_current(plan->arena, plan, step, build) ? build
                                                                                      : NULL;
}

il_build *il_build_to_adopt(const il_plan *plan, const il_step *step, const char **reason) {
    const il_records *records = plan->request.records;
    il_build *best = NULL;
    for (il_build *build = il_map_get(&records->builds_by_fingerprint, step->fingerprint); build;
         build = build->older) {
        const il_storage *storage = build->storage;
        if (!storage->ready || storage->lost ||
            !il_equal_nocase(storage->model, step->model->name) ||
            storage->kind != il_model_storage_kind(step->model))
            continue;
        if (storage->kind == IL_STORED_DELIVERY) {
            if (!unpublished_delivery(plan, step, build)) continue;
            *reason = "it was delivered already";
            return build;
        }
        const char *published_in = publisher(records, step, build);
        const bool is_productions = il_equal(published_in, IL_PRODUCTION);
        if ((best && !is_productions) || !may_adopt(plan, step, build, published_in)) continue;
        *reason = published_in ? il_format(plan->arena, "%s has built it", published_in)
                               : "it was built before, from the same inputs";
        best = build;
        if (is_productions) break;
    }
    return best;
}

/* Production's step for the same definition, or NULL. */
static const il_step *counterpart(const il_plan *plan, const il_step *step) {
    if (!plan->request.production) return NULL;
    const il_step *other = il_plan_step(plan->request.production, step->model);
    return il_equal(other->fingerprint, step->fingerprint) && other->inlined == step->inlined
               ? other
               : NULL;
}

static bool reads_as_in_production(const il_plan *plan, const il_step *step) {
    for (size_t i = 0; i < step->model->upstreams.count; i++)
        if (!il_plan_step(plan, step->model->upstreams.items[i])->as_in_production) return false;
    return true;
}

const il_step *il_kept_in_production(const il_plan *plan, const il_step *step) {
    const il_step *other = step->entry ? NULL : counterpart(plan, step);
    return other && other->action == IL_ACTION_KEEP &&
                   other->build->storage->kind == IL_STORED_TABLE &&
                   !il_moved_place(plan->arena, step, other->build)
               ? other
               : NULL;
}

bool il_may_share_kept_table(const il_plan *plan, const il_step *step, const il_step *kept) {
    return !kept->behind && reads_as_in_production(plan, step) &&
           !failed_these_checks(step, kept->build);
}

bool il_step_is_as_in_production(const il_plan *plan, const il_step *step) {
    const il_step *other = counterpart(plan, step);
    if (!other || other->behind || step->behind) return false;
    if (il_step_is_live(step)) return reads_as_in_production(plan, step);
    if (!il_step_writes(step) && step->build && other->build &&
        step->build->storage == other->build->storage)
        return true;
    return reads_as_in_production(plan, step) && !step->unobservable &&
           !il_model_holds_history(step->model);
}

il_build *il_unfinished_build(const il_plan *plan, const il_step *step) {
    const il_records *records = plan->request.records;
    if (!step->model->batch || step->past || step->change == IL_UNCHANGED) return NULL;
    il_build *build = il_map_get(&records->builds_by_fingerprint, step->fingerprint);
    while (build && !il_equal(build->storage->owner, plan->request.environment->name))
        build = build->older;
    if (!build || build->inputs.kind != IL_INPUTS_PARTIAL ||
        il_moved_place(plan->arena, step, build))
        return NULL;
    const il_storage *storage = build->storage;
    for (size_t i = 0; i < records->environments.count; i++) {
        const il_entry *entry =
            il_environment_entry(records->environments.items[i], step->model->name);
        if (entry && entry->build && entry->build->storage == storage) return NULL;
    }
    const bool was_published = storage->reached_at > build->written_at;
    return storage->ready && !storage->lost && !storage->claimed && !was_published ? build : NULL;
}
