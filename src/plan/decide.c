#include "plan/decide.h"

#include "plan/adoption.h"
#include "plan/freshness.h"
#include "plan/history.h"
#include "project/definition.h"

static bool is_inlined_in(const il_model *model, const char *environment) {
    if (il_model_storage_kind(model) == IL_STORED_DELIVERY)
        return !il_strings_have(model->environments, environment);
    return model->materialise == IL_MATERIALISE_EPHEMERAL;
}

static const char *as_planned(const void *plan, const il_model *upstream) {
    return il_plan_step(plan, upstream)->fingerprint;
}

const char *il_planned_fingerprint(const il_plan *plan, const il_model *model) {
    bool as_on_disk = true;
    for (size_t i = 0; i < model->upstreams.count; i++)
        as_on_disk &= il_equal(as_planned(plan, model->upstreams.items[i]),
                               model->upstreams.items[i]->fingerprint);
    return as_on_disk ? model->fingerprint : il_fingerprint(plan->arena, model, as_planned, plan);
}

/* The first upstream that gets new rows or a new fingerprint, or NULL. */
static const il_step *moving_upstream(const il_plan *plan, const il_step *step) {
    for (size_t i = 0; i < step->model->upstreams.count; i++) {
        const il_step *upstream = il_plan_step(plan, step->model->upstreams.items[i]);
        if (il_is_source_table(upstream->model) && !plan->request.refresh) continue;
        if (upstream->action != IL_ACTION_NOTHING && upstream->action != IL_ACTION_CHECK)
            return upstream;
    }
    return NULL;
}

static void leave_as_published(il_step *step) {
    step->action = IL_ACTION_NOTHING;
    step->change = IL_UNCHANGED;
    step->fingerprint = step->entry ? step->entry->fingerprint : step->model->fingerprint;
    step->build = step->entry ? step->entry->build : NULL;
    step->inlined = (step->entry && !step->build) || step->model->is_source;
}

static void act(il_step *step, il_action action, const char *reason) {
    step->action = action;
    if (!step->reason) step->reason = reason;
}

static bool is_delivery(const il_step *step) {
    return il_model_storage_kind(step->model) == IL_STORED_DELIVERY;
}

static bool wants_full_refresh(const il_plan *plan, const il_step *step) {
    return plan->request.full_refresh && plan->request.roles[step->model->index] == IL_SELECTED;
}

static void start_new_build(const il_plan *plan, il_step *step, bool may_adopt) {
    const char *adopted_because = NULL;
    const il_step *kept = il_kept_in_production(plan, step);
    step->past =
        kept && il_model_holds_history(step->model) ? kept->build : il_history_to_carry(plan, step);
    if (kept && may_adopt && il_may_share_kept_table(plan, step, kept)) {
        step->action = IL_ACTION_KEEP;
        step->reason = "it is new here, and no change reaches the table that prod has";
        step->build = kept->build;
        step->keeps_up = true;
        step->proposal = kept->proposal;
        return;
    }
    step->build = may_adopt ? il_build_to_adopt(plan, step, &adopted_because) : NULL;
    if (step->build) {
        step->action = IL_ACTION_REUSE;
        step->reason = il_format(plan->arena, "%s; %s", step->reason, adopted_because);
    } else {
        step->build = wants_full_refresh(plan, step) ? NULL : il_unfinished_build(plan, step);
        step->action = step->build ? IL_ACTION_UPDATE : IL_ACTION_BUILD;
        if (is_delivery(step)) step->action = IL_ACTION_DELIVER;
        if (step->build)
            step->reason = il_format(plan->arena, "%s; its backfill goes on", step->reason);
    }
    il_history_judge(step);
}

/* Why an accumulating model cannot write to its published table, or NULL. */
static const char *why_copied(const il_plan *plan, const il_step *step) {
    const il_storage *storage = step->entry->build->storage;
    if (!il_equal(storage->owner, plan->request.environment->name) ||
        (storage->claimed && !il_plan_in_production(plan)))
        return "its table is shared with another environment, so it is copied before the write";
    if (step->checked_late)
        return "a check of its rows waits for a later model, so its table is copied first";
    return NULL;
}

/* New data for a model whose table fits its definition. */
static void refresh(const il_plan *plan, il_step *step) {
    /* Even the same inputs can give other rows, through a Python helper or a LIMIT. */
    step->same_data &= step->model->materialise == IL_MATERIALISE_VIEW;
    il_build *build = step->entry->build;
    const bool accumulates = il_model_accumulates(step->model);
    const char *copied = accumulates ? why_copied(plan, step) : NULL;
    if (is_delivery(step) || (accumulates && !copied)) {
        step->build = build;
        act(step, is_delivery(step) ? IL_ACTION_DELIVER : IL_ACTION_UPDATE,
            "its data is refreshed");
        return;
    }
    step->past = il_model_holds_history(step->model) ? build : NULL;
    act(step, IL_ACTION_BUILD, copied ? copied : "its data is refreshed");
}

static bool wants_refresh(const il_plan *plan, const il_step *step) {
    const il_plan_request *request = &plan->request;
    if (!request->refresh || request->roles[step->model->index] != IL_SELECTED) return false;
    if (!request->changed_only) return true;
    if (step->inlined)
        return step->unobservable || step->sources.digest || moving_upstream(plan, step);
    return !il_refresh_is_idle(plan->arena, plan, step);
}

static bool is_lost(const il_step *step) {
    return step->entry && step->entry->build && step->entry->build->storage->lost;
}

/* The delivery that goes out again, or the upstream that follows one; or NULL. */
static const il_step *redelivered_input(const il_plan *plan, const il_step *step) {
    const il_model *model = step->model;
    for (size_t i = 0; i < model->dependencies.count; i++) {
        const il_step *input = il_plan_step(plan, model->dependencies.items[i]);
        if (i < model->upstreams.count ? input->redelivered : input->action == IL_ACTION_DELIVER)
            return input;
    }
    return NULL;
}

/* State format 1 published none. Its models get theirs with their next build, so that an upgrade
 * alone plans nothing. */
static bool descriptions_changed(const il_step *step) {
    const il_build *build = step->entry->build;
    const bool predates =
        !il_entry_is_described(step->entry) && !step->model->comments && !(build && build->places);
    return !predates && !il_equal(step->entry->checks_digest, step->model->entry_digest);
}

/* A run that kept going has published a table, and not this view of it. */
static const char *outdated_table(const il_plan *plan, const il_step *step) {
    if (!il_entry_has_view(step->entry)) return NULL;
    il_ids reads = step->entry->build->storage->reads;
    for (size_t i = 0; i < reads.count; i++) {
        const il_storage *read = il_records_storage(plan->request.records, reads.items[i]);
        const il_entry *entry = read && read->kind != IL_STORED_TRANSFER
                                    ? il_environment_entry(plan->request.environment, read->model)
                                    : NULL;
        if (il_entry_has_view(entry) && entry->build->storage != read) return read->model;
    }
    return NULL;
}

static void decide_unchanged(const il_plan *plan, il_step *step) {
    const bool is_live = step->inlined || step->model->materialise == IL_MATERIALISE_VIEW;
    const il_step *followed = is_live ? moving_upstream(plan, step) : NULL;
    /* `apply` does not write to a table of history, which is then behind. */
    const il_step *delivery = il_model_holds_history(step->model) && !plan->request.refresh
                                  ? NULL
                                  : redelivered_input(plan, step);
    const char *outdated = outdated_table(plan, step);
    if (outdated)
        step->reason = il_format(plan->arena, "it still shows earlier rows of %s", outdated);
    const bool refreshes = delivery || outdated || wants_refresh(plan, step);
    step->redelivered = delivery;
    if (delivery && !plan->request.refresh)
        step->reason = il_format(plan->arena, "it reads what %s writes", delivery->model->name);
    if (followed)
        step->reason = il_format(plan->arena, "it follows its upstream %s", followed->model->name);
    if (step->inlined && (followed || refreshes)) {
        act(step, IL_ACTION_INLINE, "its data is refreshed");
    } else if (!step->inlined && (is_lost(step) || wants_full_refresh(plan, step))) {
        const char *gone = step->model->path ? "its file is gone" : "its target is gone";
        const char *loss = is_delivery(step) ? gone : "the warehouse has lost its table";
        step->reason = is_lost(step) ? loss : "a full refresh was asked for";
        start_new_build(plan, step, false);
    } else if (followed || refreshes) {
        refresh(plan, step);
        step->only_if_changed = plan->request.changed_only && !outdated;
    } else {
        leave_as_published(step);
        if (!il_entry_has_checks(step->entry, step->model->checks_digest))
            act(step, IL_ACTION_CHECK,
                step->model->objects.count || il_get(step->model->definition->keys, "grants")
                    ? "its checks, indexes, constraints or grants changed"
                    : "its checks changed");
        else if (descriptions_changed(step))
            act(step, IL_ACTION_CHECK, "its descriptions or settings changed");
    }
}

static il_category categorise(const il_step *step, il_verdict verdict) {
    if (step->loses_history) return IL_BREAKING;
    if (step->past && !is_delivery(step))
        return verdict.drops_columns ? IL_BREAKING : IL_FORWARD_ONLY;
    return verdict.kind == IL_REACH_ROWS ? IL_BREAKING : IL_NON_BREAKING;
}

static bool may_keep_its_table(const il_plan *plan, const il_step *step) {
    return step->entry->build && step->model->materialise != IL_MATERIALISE_VIEW &&
           !is_lost(step) && !wants_full_refresh(plan, step);
}

static bool reads_overwritten(const il_plan *plan, const il_step *step) {
    for (size_t i = 0; i < step->model->upstreams.count; i++)
        if (il_plan_step(plan, step->model->upstreams.items[i])->overwrites) return true;
    return false;
}

static void keep(const il_plan *plan, il_step *step, il_verdict verdict) {
    step->action = IL_ACTION_KEEP;
    step->build = step->entry->build;
    step->columns_read = verdict.columns_read;
    step->proposal = step->was_current && !reads_overwritten(plan, step) ? step : NULL;
    step->keeps_up = step->same_data || (step->proposal && il_step_may_be_rebuilt(plan, step));
}

static void decide_changed(const il_plan *plan, il_reach *reach, il_step *step) {
    il_verdict verdict = {.reason = "it is new"};
    if (step->entry && il_equal(step->entry->fingerprint, step->fingerprint))
        verdict.reason = "the environments that it delivers from changed";
    else if (step->entry)
        verdict = il_reach_judge(reach, step);
    step->reason = verdict.reason;
    const il_plan_request *request = &plan->request;
    const bool refreshes = request->refresh && request->roles[step->model->index] == IL_SELECTED;
    if (il_is_source_table(step->model)) {
        step->action = IL_ACTION_INLINE;
        step->reason = "it is declared as a source";
        il_history_judge(step);
        return;
    }
    if (step->inlined) {
        step->action = IL_ACTION_INLINE;
        il_history_judge(step);
    } else if (step->entry && verdict.kind == IL_REACH_NONE && may_keep_its_table(plan, step)) {
        if (refreshes && !(request->changed_only && step->same_data && !step->unobservable)) {
            refresh(plan, step);
        } else {
            keep(plan, step, verdict);
        }
        step->category = IL_NON_BREAKING;
        return;
    } else {
        const bool wants_new_data = refreshes && (!request->changed_only || step->unobservable);
        start_new_build(plan, step, !wants_new_data && !wants_full_refresh(plan, step));
    }
    step->rows_differ = step->loses_history || step->model->strategy == IL_SCD;
    if (step->entry) step->category = categorise(step, verdict);
}

static il_change find_change(const il_step *step) {
    if (!step->entry) return IL_ADDED;
    const bool same = il_equal(step->entry->fingerprint, step->fingerprint) &&
                      step->inlined == !step->entry->build;
    return same ? IL_UNCHANGED : IL_MODIFIED;
}

static bool is_checked_late(const il_plan *plan, const il_model *model) {
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_step *upstream = il_plan_step(plan, model->upstreams.items[i]);
        if (upstream->checked_late && upstream->action != IL_ACTION_NOTHING) return true;
    }
    return il_model_has_late_checks(model);
}

/* Without this, a selection would leave the readers that its change does not reach under a
 * definition that is gone, and the next apply could no longer prove that they may stay. */
static void carry_along(const il_plan *plan, il_reach *reach, il_step *step) {
    const il_model *model = step->model;
    const il_step *moved = moving_upstream(plan, step);
    if (!step->entry || !moved || plan->request.published_only) return;
    il_step kept = *step;
    kept.fingerprint = il_planned_fingerprint(plan, model);
    if (il_equal(kept.fingerprint, step->fingerprint) ||
        !il_equal(step->entry->own_digest, model->own_digest) ||
        !il_entry_has_checks(step->entry, model->checks_digest) ||
        !il_equal(il_step_engine(moved), il_step_engine(step)) ||
        step->inlined != is_inlined_in(model, plan->request.environment->name) || is_lost(step))
        return;
    const il_verdict verdict = il_reach_judge(reach, &kept);
    if (verdict.kind != IL_REACH_NONE) return;
    *step = kept;
    step->action = IL_ACTION_INLINE;
    if (!step->inlined) keep(plan, step, verdict);
    step->change = IL_MODIFIED;
    step->category = IL_NON_BREAKING;
    step->reason = verdict.reason;
}

static void choose_action(il_plan *plan, il_reach *reach, il_step *step, bool follows) {
    const il_plan_request *request = &plan->request;
    const il_role role = request->roles[step->model->index];
    il_freshness_survey(plan, step);
    step->checked_late = is_checked_late(plan, step->model);
    follows = follows && moving_upstream(plan, step);
    if (role == IL_UNSELECTED && !follows) {
        leave_as_published(step);
        carry_along(plan, reach, step);
        return;
    }
    step->fingerprint = il_planned_fingerprint(plan, step->model);
    step->inlined = is_inlined_in(step->model, request->environment->name);
    step->change = find_change(step);
    if (step->change == IL_UNCHANGED) {
        decide_unchanged(plan, step);
    } else if (request->published_only && !follows) {
        leave_as_published(step);
        if (role == IL_SELECTED && step->entry)
            IL_PUSH(
                plan->arena, plan->warnings,
                {il_format(plan->arena, "%s is not refreshed: an upstream's change waits for it",
                           step->model->name),
                 "run `interlace apply`"});
    } else {
        decide_changed(plan, reach, step);
    }
    const bool breaks =
        step->category == IL_BREAKING && role != IL_UNSELECTED && !request->published_only;
    step->needs_force = il_plan_in_production(plan) && (breaks || step->loses_history);
}

void il_decide(il_plan *plan, il_reach *reach, il_step *step, bool follows) {
    choose_action(plan, reach, step, follows);
    step->overwrites = step->action == IL_ACTION_UPDATE || step->action == IL_ACTION_DELIVER ||
                       (il_step_is_live(step) && reads_overwritten(plan, step));
}
