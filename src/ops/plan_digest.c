#include "ops/plan_digest.h"

#include "base/hash.h"
#include "project/schedule.h"

static bool deploys(const il_step *step) {
    return step->action != IL_ACTION_NOTHING &&
           (step->change != IL_UNCHANGED ||
            !il_equal(step->entry->checks_digest, step->model->entry_digest));
}

bool il_plan_deploys(const il_plan *plan) {
    for (size_t i = 0; i < plan->count; i++)
        if (deploys(&plan->steps[i])) return true;
    return plan->removals.count > 0;
}

static void hash_definition(il_hash *hash, const il_model *model) {
    const il_schedule schedule = model->schedule ? *model->schedule : (il_schedule){0};
    il_hash_field(hash, model->entry_digest);
    il_hash_field(hash, model->python.helpers);
    il_hash_field(hash, schedule.cron ? schedule.text : NULL);
    il_hash_field(hash, schedule.timezone);
    il_hash_number(hash, schedule.every);
}

static void hash_step(il_hash *hash, const il_step *step, bool starts_afresh) {
    il_hash_field(hash, step->model ? step->model->name : step->entry->model);
    il_hash_field(hash, il_change_name(step->change));
    il_hash_field(hash, il_category_name(step->category));
    il_hash_field(hash, step->entry ? step->entry->fingerprint : NULL);
    il_hash_field(hash, step->entry ? step->entry->checks_digest : NULL);
    il_hash_field(hash, step->fingerprint);
    if (step->model) hash_definition(hash, step->model);
    const bool facts[] = {step->inlined, step->action == IL_ACTION_DELIVER, starts_afresh,
                          step->loses_history, step->needs_force};
    for (size_t i = 0; i < IL_COUNT(facts); i++) il_hash_number(hash, facts[i]);
}

const char *il_plan_digest(il_arena *arena, const il_plan *plan) {
    il_hash hash = il_hash_new();
    il_hash_field(&hash, plan->request.environment->name);
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        const bool starts_afresh =
            plan->request.full_refresh && plan->request.roles[i] == IL_SELECTED;
        if (deploys(step) || starts_afresh || step->loses_history || step->needs_force)
            hash_step(&hash, step, starts_afresh);
    }
    for (size_t i = 0; i < plan->removals.count; i++)
        hash_step(&hash, &plan->removals.items[i], false);
    return il_hash_finish(&hash, arena);
}
