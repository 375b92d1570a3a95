/* A plan as a value. */
#include "ops/describe.h"
#include "ops/plan_digest.h"
#include "ops/planning.h"
#include "plan/diff.h"
#include "plan/overdue.h"

static const char *source_diff(il_arena *arena, const il_plan *plan, const il_step *step) {
    if (!step->model || !step->entry || !plan->request.published ||
        il_equal(step->entry->own_digest, step->model->own_digest))
        return NULL;
    const il_model *before = il_project_model(plan->request.published, step->model->name);
    const char *old_source = before ? il_model_source(arena, before) : NULL;
    const char *new_source = il_model_source(arena, step->model);
    return old_source && new_source ? il_text_diff(arena, old_source, new_source) : NULL;
}

static void describe_step(il_value *list, const il_plan *plan, const il_step *step) {
    il_value *value = il_add_object(list);
    const bool carries =
        step->past && step->past->storage->kind == IL_STORED_TABLE && step->change != IL_UNCHANGED;
    il_put_string(value, "name", step->model ? step->model->name : step->entry->model);
    il_put_string(value, "change_type",
                  step->change == IL_UNCHANGED ? NULL : il_change_name(step->change));
    il_put_string(value, "category", il_category_name(step->category));
    il_put_string(value, "action", il_action_name(step->action));
    il_put_bool(value, "reused", step->action == IL_ACTION_REUSE || step->action == IL_ACTION_KEEP);
    il_put_string(value, "reason", step->reason);
    il_put_string(value, "previous_fingerprint", step->entry ? step->entry->fingerprint : NULL);
    il_put_string(value, "new_fingerprint", step->fingerprint);
    il_put_bool(value, "carries_history", carries && step->action == IL_ACTION_BUILD);
    il_put_int(value, "rows_left_behind", step->rows_left_behind);
    il_put_bool(value, "needs_force", step->needs_force);
    il_put_string(value, "diff", source_diff(list->arena, plan, step));
}

static il_value *add_note(il_value *list, const il_step *step, const char *reason) {
    il_value *note = il_add_object(list);
    il_put_string(note, "name", step->model->name);
    il_put_string(note, "reason", reason);
    return note;
}

il_value *il_describe_plan(il_arena *arena, const il_plan *plan) {
    il_value *value = il_object(arena);
    il_put_string(value, "environment", plan->request.environment->name);
    il_put_int(value, "generation", plan->request.environment->generation);
    il_put_string(value, "digest", il_plan_digest(arena, plan));
    il_put_bool(value, "needs_force", plan->needs_force);
    il_value *changes = il_put_list(value, "changes"), *steps = il_put_list(value, "steps");
    il_value *transfers = il_put_list(value, "transfers"), *behind = il_put_list(value, "behind");
    il_value *unverified = il_put_list(value, "unverified");
    il_value *incomplete = il_put_list(value, "missing");
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        const il_periods missing =
            step->build ? il_missing_windows(arena, step->model, step->build) : (il_periods){0};
        if (missing.count)
            il_put(add_note(incomplete, step, il_periods_text(arena, missing)), "windows",
                   il_periods_describe(arena, missing));
        if (step->action != IL_ACTION_NOTHING)
            describe_step(step->change == IL_UNCHANGED || il_is_source_table(step->model) ? steps
                                                                                          : changes,
                          plan, step);
        if (step->behind)
            il_put(add_note(behind, step, step->behind), "windows",
                   il_periods_describe(arena, step->overdue));
        if (step->unverified)
            il_put_bool(add_note(unverified, step, step->unverified), "inherited",
                        !step->has_doubted_windows);
    }
    for (size_t i = 0; i < plan->removals.count; i++)
        describe_step(plan->removals.items[i].category == IL_BREAKING ? changes : steps, plan,
                      &plan->removals.items[i]);
    for (size_t i = 0; i < plan->transfers.count; i++) {
        const il_planned_transfer *planned = &plan->transfers.items[i];
        il_value *transfer = il_add_object(transfers);
        il_put_string(transfer, "model", planned->upstream->model->name);
        il_put_string(transfer, "from", il_step_engine(planned->upstream));
        il_put_string(transfer, "to", planned->to->name);
    }
    return value;
}
