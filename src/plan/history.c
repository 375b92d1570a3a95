#include "plan/history.h"

#include "base/suggest.h"
#include "plan/places.h"

static const il_build *usable_build(const il_environment *environment, const char *name,
                                    const il_model *model) {
    const il_entry *entry = name ? il_environment_entry(environment, name) : NULL;
    if (!entry || !entry->build || entry->build->storage->lost) return NULL;
    const il_storage *storage = entry->build->storage;
    if (storage->kind != il_model_storage_kind(model)) return NULL;
    if (!il_model_accumulates(model) && !il_equal(storage->engine, model->engine->name))
        return NULL;
    /* Versioned rows and plain rows cannot stand in for each other. */
    if (il_equal(storage->history, il_strategy_name(IL_SCD)) != (model->strategy == IL_SCD))
        return NULL;
    return entry->build;
}

static const il_build *carried_from(const il_plan *plan, const il_step *step,
                                    const il_environment *environment) {
    const il_model *model = step->model;
    if (!il_environment_entry(environment, model->name))
        return usable_build(environment, model->renamed_from, model);
    const il_build *build = usable_build(environment, model->name, model);
    const bool carries = model->strategy == IL_SCD || model->forward_only ||
                         plan->request.forward_only ||
                         (build && il_strings_have(model->carries_from, build->fingerprint)) ||
                         (build && il_equal(build->fingerprint, step->fingerprint));
    return carries ? build : NULL;
}

const il_build *il_history_to_carry(const il_plan *plan, const il_step *step) {
    const il_model *model = step->model;
    const il_plan_request *request = &plan->request;
    if (!il_model_holds_history(model)) return NULL;
    if (request->full_refresh && request->roles[model->index] == IL_SELECTED) return NULL;
    const il_build *own = carried_from(plan, step, request->environment);
    if (own || step->entry || il_model_storage_kind(model) == IL_STORED_DELIVERY) return own;
    const il_build *productions = carried_from(
        plan, step, il_records_environment(plan->arena, request->records, IL_PRODUCTION));
    /* Its rows and its cursor say nothing of another database. */
    return productions && !il_moved_place(plan->arena, step, productions) ? productions : NULL;
}

void il_history_judge(il_step *step) {
    const il_build *build = step->entry ? step->entry->build : NULL;
    if (!build || build->storage->kind != IL_STORED_TABLE || !build->storage->history) return;
    if (step->past || (step->build && step->build->storage == build->storage)) return;
    step->loses_history = true;
    step->rows_left_behind = build->storage->rows;
}

/* Not an error, because the key may stay in the file long after its model has gone. */
static void warn_of_mistyped_rename(il_plan *plan, const il_step *step) {
    const char *old_name = step->model->renamed_from;
    if (step->entry || il_environment_entry(plan->request.environment, old_name)) return;
    il_suggestion near = {.typed = old_name};
    for (size_t i = 0; i < plan->removals.count; i++)
        il_suggest(&near, plan->removals.items[i].entry->model);
    IL_PUSH(plan->arena, plan->warnings,
            {il_format(plan->arena, "%s is renamed_from \"%s\", which is not published here",
                       step->model->name, old_name),
             near.best ? il_format(plan->arena, "did you mean \"%s\"?", near.best) : NULL,
             step->model->location});
}

void il_history_judge_removals(il_plan *plan) {
    if (!plan->removals.count) return;
    il_map heirs = il_map_new(plan->arena);
    for (size_t i = 0; i < plan->count; i++) {
        if (!plan->steps[i].model->renamed_from) continue;
        il_map_put(&heirs, plan->steps[i].model->renamed_from, &plan->steps[i]);
        warn_of_mistyped_rename(plan, &plan->steps[i]);
    }
    for (size_t i = 0; i < plan->removals.count; i++) {
        il_step *removal = &plan->removals.items[i];
        const il_step *heir = il_map_get(&heirs, removal->entry->model);
        if (heir)
            removal->reason = il_format(plan->arena, "it was renamed to %s", heir->model->name);
        if (!heir || heir->past != removal->entry->build) il_history_judge(removal);
    }
}
