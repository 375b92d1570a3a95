#include "plan/overdue.h"

#include "plan/readings.h"
#include "plan/revisions.h"

il_coverage il_storage_coverage(il_arena *arena, const il_storage *storage) {
    il_coverage coverage;
    il_error unread = {0};
    if (il_coverage_parse(arena, storage->windows, &coverage, &unread) != IL_OK)
        coverage = (il_coverage){0};
    il_error_clear(&unread);
    if (coverage.is_untracked && storage->accumulated) {
        coverage.doubted = il_periods_without(arena, coverage.covered, coverage.partial);
        coverage.doubt = "an earlier release passed over late rows";
    }
    return coverage;
}

il_periods il_missing_windows(il_arena *arena, const il_model *model, const il_build *build) {
    const il_periods covered = il_storage_coverage(arena, build->storage).covered;
    if (!covered.count || model->strategy != IL_INCREMENTAL_BY_TIME) return (il_periods){0};
    il_period wanted = il_periods_extent(covered);
    if (build->inputs.kind == IL_INPUTS_PARTIAL) wanted.end = IL_NO_END;
    if (build->inputs.kind == IL_INPUTS_PARTIAL && model->backfill == IL_BACKFILL_FROM &&
        model->backfill_from < wanted.start)
        wanted.start = model->backfill_from;
    return il_periods_without(arena, il_periods_of(arena, wanted.start, wanted.end), covered);
}

static bool stays_behind(const il_step *step) {
    return step->behind && step->build && !il_step_writes(step);
}

/* What the next run will find on this route, as far as the state tells. `pending` has the same for
 * the routes upstream. */
static il_lateness find_pending(const il_plan *plan, const il_route *route,
                                const il_lateness *pending) {
    const il_step *step = route->step;
    il_lateness sum = {0};
    if (!route->leads.count || !stays_behind(step)) return sum;
    const il_readings read = il_readings_of(plan->arena, step->build);
    for (size_t i = 0; i < route->leads.count; i++) {
        const il_lead *lead = &route->leads.items[i];
        const char *version = lead->route ? lead->route->step->version : NULL;
        if (!version) continue;
        il_lateness_add(plan->arena, &sum, pending[lead->route->index]);
        if (read.models)
            il_lateness_add(plan->arena, &sum,
                            il_revisions_between(plan->arena, plan->request.records, lead->route,
                                                 il_get_string(read.models, lead->name), version));
    }
    return sum;
}

static void list_windows(const il_plan *plan, il_step *step, const il_route *route,
                         il_lateness pending) {
    il_arena *arena = plan->arena;
    il_windowing windowing = {arena, step->model,
                              .coverage = il_storage_coverage(arena, step->build->storage),
                              .now = plan->request.now};
    const bool misses_some = pending.doubt || route->may_forget;
    il_windows_reopen(&windowing, pending, route->may_forget);
    const il_coverage *coverage = &windowing.coverage;
    step->overdue = il_periods_within(arena, coverage->due, coverage->covered);
    if (step->overdue.count)
        step->behind = il_format(arena, "%s; windows due: %s", step->behind,
                                 il_periods_text(arena, step->overdue));
    if (misses_some)
        step->behind = il_format(
            arena, "%s; a rewritten file, an outside table or a dimension reopens no older window",
            step->behind);
}

static void list_all_windows(const il_plan *plan, il_step *steps) {
    const il_routes *routes = il_routes_find(plan);
    il_lateness *pending = IL_NEW_ARRAY(plan->arena, il_lateness, routes->count);
    for (size_t i = 0; i < plan->count; i++) {
        for (size_t j = 0; j < routes->probed[i].count; j++) {
            const il_route *route = routes->probed[i].items[j];
            pending[route->index] = find_pending(plan, route, pending);
        }
        if (routes->own[i] && stays_behind(&plan->steps[i]))
            list_windows(plan, &steps[i], routes->own[i],
                         find_pending(plan, routes->own[i], pending));
    }
}

il_coverage il_step_doubts(il_arena *arena, const il_step *step) {
    const il_build *rows = step->build ? step->build : step->past;
    if (!rows || !rows->storage->windows || step->model->ignores_late_data) return (il_coverage){0};
    return il_storage_coverage(arena, rows->storage);
}

static void find_doubt(const il_plan *plan, il_step *step) {
    const il_coverage coverage = il_step_doubts(plan->arena, step);
    step->has_doubted_windows = coverage.doubted.count;
    if (step->has_doubted_windows)
        step->unverified =
            il_format(plan->arena, "%s after these windows were written: %s", coverage.doubt,
                      il_periods_text(plan->arena, coverage.doubted));
    for (size_t i = 0; !step->unverified && i < step->model->upstreams.count; i++) {
        const il_model *upstream = step->model->upstreams.items[i];
        if (il_plan_step(plan, upstream)->unverified)
            step->unverified =
                il_format(plan->arena, "its upstream %s is unverified", upstream->name);
    }
}

void il_plan_overdue(const il_plan *plan, il_step *steps) {
    bool any_behind = false;
    for (size_t i = 0; i < plan->count; i++) {
        il_step *step = &steps[i];
        any_behind |= stays_behind(step) && step->build->storage->windows;
        if (step->entry || step->action != IL_ACTION_NOTHING) find_doubt(plan, step);
    }
    if (any_behind) list_all_windows(plan, steps);
}
