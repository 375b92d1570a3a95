#include "plan/adoption.h"

#include "plan/freshness.h"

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
    return build->checked && *build->checked == '!' &&
           il_equal(build->checked + 1, step->model->checks_digest);
}

static bool may_adopt(const il_plan *plan, const il_step *step, const il_build *build,
                      const char *published_in) {
    if (failed_these_checks(step, build) || !il_build_is_current(plan->arena, plan, step, build))
        return false;
    if (step->past && step->past->storage != build->storage) return false;
    if (il_equal(published_in, IL_PRODUCTION) && !il_plan_in_production(plan)) return true;
    if (step->past || build->storage->accumulated) return false;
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
