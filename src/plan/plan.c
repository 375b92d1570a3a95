#include "plan/plan.h"

#include "plan/adoption.h"
#include "plan/decide.h"
#include "plan/freshness.h"
#include "plan/guards.h"
#include "plan/history.h"
#include "plan/overdue.h"
#include "plan/transfers.h"
#include "project/columns.h"

const char *il_action_name(il_action action) {
    static const char *const names[] = {
        [IL_ACTION_NOTHING] = "nothing", [IL_ACTION_BUILD] = "build",
        [IL_ACTION_UPDATE] = "update",   [IL_ACTION_REUSE] = "reuse",
        [IL_ACTION_KEEP] = "keep",       [IL_ACTION_DELIVER] = "deliver",
        [IL_ACTION_CHECK] = "check",     [IL_ACTION_INLINE] = "inline",
        [IL_ACTION_REMOVE] = "remove",
    };
    return names[action];
}

const char *il_change_name(il_change change) {
    static const char *const names[] = {"unchanged", "added", "modified", "removed"};
    return names[change];
}

const char *il_category_name(il_category category) {
    static const char *const names[] = {NULL, "non_breaking", "breaking", "forward_only"};
    return names[category];
}

il_storage_kind il_model_storage_kind(const il_model *model) {
    if (model->materialise == IL_MATERIALISE_TABLE || model->materialise == IL_MATERIALISE_FILE)
        return IL_STORED_DELIVERY;
    return model->materialise == IL_MATERIALISE_VIEW ? IL_STORED_VIEW : IL_STORED_TABLE;
}

const char *il_step_engine(const il_step *step) {
    return step->build ? step->build->storage->engine : step->model->engine->name;
}

bool il_step_is_live(const il_step *step) {
    if (step->inlined) return true;
    return (step->build ? step->build->storage->kind : il_model_storage_kind(step->model)) ==
           IL_STORED_VIEW;
}

bool il_step_may_be_rebuilt(const il_plan *plan, const il_step *step) {
    return plan->request.roles[step->model->index] != IL_UNSELECTED &&
           !il_model_holds_history(step->model);
}

static void pull_in(il_role *roles, il_models models, il_arena *arena, il_models *pending) {
    for (size_t i = 0; i < models.count; i++) {
        if (roles[models.items[i]->index] != IL_UNSELECTED) continue;
        roles[models.items[i]->index] = IL_ANCESTOR;
        IL_PUSH(arena, *pending, models.items[i]);
    }
}

il_role *il_plan_roles(il_arena *arena, const il_project *project, const bool *selected) {
    il_role *roles = IL_NEW_ARRAY(arena, il_role, project->models.count);
    il_models pending = {0};
    for (size_t i = 0; i < project->models.count; i++) {
        if (!selected[i]) continue;
        roles[i] = IL_SELECTED;
        IL_PUSH(arena, pending, project->models.items[i]);
    }
    while (pending.count) {
        const il_model *model = pending.items[--pending.count];
        pull_in(roles, model->dependencies, arena, &pending);
        pull_in(roles, model->check_upstreams, arena, &pending);
    }
    return roles;
}

/* Published views follow their upstreams whether selected or not, and so does what they inline. */
static bool *find_followers(const il_plan *plan) {
    bool *follows = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    for (size_t i = plan->count; i--;) {
        const il_step *step = &plan->steps[i];
        const il_build *build = step->entry ? step->entry->build : NULL;
        follows[i] = step->entry && (build ? build->storage->kind == IL_STORED_VIEW : follows[i]);
        for (size_t j = 0; follows[i] && j < step->model->upstreams.count; j++)
            follows[step->model->upstreams.items[j]->index] = true;
    }
    return follows;
}

static bool may_recheck(const il_plan *plan, const il_step *step) {
    return step->action == IL_ACTION_NOTHING && step->entry &&
           plan->request.roles[step->model->index] != IL_UNSELECTED &&
           il_equal(step->entry->fingerprint, step->model->fingerprint);
}

/* A view or an inlined model can have new rows without a step of its own. They are checked before
 * another model is made from them. */
static void recheck_live_inputs(const il_plan *plan, il_step *steps) {
    bool *is_read = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    for (size_t i = plan->count; i--;) {
        il_step *step = &steps[i];
        const bool computed = is_read[i] && il_step_is_live(step);
        if (!computed && !il_step_writes(step) && !step->proposal) continue;
        for (size_t j = 0; j < step->model->upstreams.count; j++)
            is_read[step->model->upstreams.items[j]->index] = true;
        if (!*step->model->checks_digest || !may_recheck(plan, step)) continue;
        step->action = IL_ACTION_CHECK;
        step->reason = "its rows are about to be read";
    }
}

/* A check across two models is in doubt when either of them moves. */
static void recheck_relations(const il_plan *plan, il_step *steps) {
    for (size_t i = 0; i < plan->count; i++) {
        il_step *step = &steps[i];
        if (!may_recheck(plan, step)) continue;
        for (size_t j = 0; j < step->model->check_upstreams.count; j++) {
            const il_step *read = il_plan_step(plan, step->model->check_upstreams.items[j]);
            if (read->action == IL_ACTION_NOTHING || read->action == IL_ACTION_CHECK) continue;
            step->action = IL_ACTION_CHECK;
            step->reason = il_format(plan->arena, "its checks read %s", read->model->name);
        }
    }
}

bool il_step_checks_age(const il_plan *plan, const il_step *step) {
    if (!plan->request.changed_only || plan->request.roles[step->model->index] != IL_SELECTED)
        return false;
    for (size_t i = 0; i < step->model->checks.count; i++)
        if (step->model->checks.items[i].type == IL_CHECK_FRESHNESS) return true;
    return false;
}

static void recheck_ages(const il_plan *plan, il_step *steps) {
    for (size_t i = 0; i < plan->count; i++) {
        il_step *step = &steps[i];
        if (!may_recheck(plan, step) || !il_step_checks_age(plan, step)) continue;
        step->action = IL_ACTION_CHECK;
        step->reason = "its rows have grown older";
    }
}

static bool depends_on_order(const il_model *model) {
    return model->materialise == IL_MATERIALISE_FILE || !il_model_is_traceable(model) ||
           il_query_needs_order(model->query.parsed);
}

bool il_step_may_vary(il_arena *arena, const il_plan *plan, const il_step *step) {
    il_map reached = il_map_new(arena);
    il_models pending = {0};
    IL_PUSH(arena, pending, step->model);
    while (pending.count) {
        const il_model *model = pending.items[--pending.count];
        if (depends_on_order(model)) return true;
        for (size_t i = 0; i < model->upstreams.count; i++) {
            const il_model *upstream = model->upstreams.items[i];
            if (!il_step_is_live(il_plan_step(plan, upstream)) ||
                il_map_get(&reached, upstream->name))
                continue;
            il_map_put(&reached, upstream->name, upstream);
            IL_PUSH(arena, pending, upstream);
        }
    }
    return false;
}

/* Only where tables will be compared, and downstream of there: it parses the queries again. */
static void find_where_order_matters(const il_plan *plan, il_step *steps) {
    bool *asked = IL_NEW_ARRAY(plan->arena, bool, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        asked[i] |= step->proposal || step->only_if_changed;
        for (size_t j = 0; asked[i] && j < step->model->downstreams.count; j++)
            asked[step->model->downstreams.items[j]->index] = true;
    }
    for (size_t i = plan->count; i--;) {
        il_step *step = &steps[i];
        const il_model *model = step->model;
        if (!asked[i]) continue;
        for (size_t j = 0; j < model->downstreams.count; j++)
            step->order_shows |= il_plan_step(plan, model->downstreams.items[j])->needs_order;
        step->needs_order = step->order_shows || depends_on_order(model);
        if (step->only_if_changed && !step->order_shows && model->query.parsed)
            step->order_shows = il_query_is_ordered(model->query.parsed);
    }
}

static void plan_removals(il_plan *plan) {
    const il_environment *environment = plan->request.environment;
    for (size_t i = 0; i < environment->entries.count; i++) {
        il_entry *entry = environment->entries.items[i];
        if (il_project_model(plan->request.project, entry->model)) continue;
        const il_model *was = plan->request.published
                                  ? il_project_model(plan->request.published, entry->model)
                                  : NULL;
        if (was && was->is_source) {
            IL_PUSH(plan->arena, plan->removals,
                    {.entry = entry,
                     .action = IL_ACTION_REMOVE,
                     .change = IL_REMOVED,
                     .category = IL_NON_BREAKING,
                     .reason = "it is no longer declared as a source"});
            continue;
        }
        IL_PUSH(plan->arena, plan->removals,
                {.entry = entry,
                 .action = IL_ACTION_REMOVE,
                 .change = IL_REMOVED,
                 .category = IL_BREAKING,
                 .reason = "it is no longer in the project",
                 .needs_force = il_plan_in_production(plan)});
        plan->needs_force |= il_plan_in_production(plan);
    }
    il_history_judge_removals(plan);
}

const il_plan *il_plan_make(il_arena *arena, const il_plan_request *request) {
    il_plan *plan = IL_NEW(arena, il_plan);
    *plan = (il_plan){.arena = arena, .request = *request, .count = request->project->models.count};
    il_step *steps = IL_NEW_ARRAY(arena, il_step, plan->count);
    plan->steps = steps;
    for (size_t i = 0; i < plan->count; i++) {
        il_step *step = &steps[i];
        step->model = request->project->models.items[i];
        step->entry = il_environment_entry(request->environment, step->model->name);
        step->sources = request->sources[i];
    }
    const bool *follows = find_followers(plan);
    il_reach *reach = il_reach_new(plan);
    for (size_t i = 0; i < plan->count; i++) {
        il_step *step = &steps[i];
        il_decide(plan, reach, step, follows[i]);
        il_freshness_settle(plan, step);
        step->as_in_production = il_step_is_as_in_production(plan, step);
        plan->needs_force |= step->needs_force;
    }
    find_where_order_matters(plan, steps);
    recheck_ages(plan, steps);
    recheck_relations(plan, steps);
    recheck_live_inputs(plan, steps);
    if (request->removes) plan_removals(plan);
    il_plan_transfers(plan);
    il_plan_overdue(plan, steps);
    il_warn_of_helpers(plan);
    return plan;
}

const il_plan *il_plan_copy(il_arena *arena, const il_plan *plan, il_step **steps) {
    il_plan *copy = IL_NEW(arena, il_plan);
    *copy = *plan;
    copy->steps = *steps = IL_NEW_ARRAY(arena, il_step, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        (*steps)[i] = plan->steps[i];
        if (plan->steps[i].proposal == &plan->steps[i]) (*steps)[i].proposal = &copy->steps[i];
    }
    return copy;
}
