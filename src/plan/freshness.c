#include "plan/freshness.h"

#include "base/hash.h"
#include "plan/overdue.h"
#include "plan/places.h"

static const il_step *upstream_at(const il_plan *plan, const il_step *step, size_t index) {
    return il_plan_step(plan, step->model->upstreams.items[index]);
}

static il_inputs list_versions(il_arena *arena, const il_plan *plan, const il_step *step,
                               bool before) {
    const size_t count = step->model->upstreams.count;
    const char **versions = IL_NEW_ARRAY(arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        const il_step *upstream = upstream_at(plan, step, i);
        versions[i] = before ? upstream->version_before : upstream->version;
        if (!versions[i]) return (il_inputs){IL_INPUTS_UNKNOWN};
    }
    return (il_inputs){IL_INPUTS_WHOLE, {versions, count}};
}

il_inputs il_step_inputs(il_arena *arena, const il_plan *plan, const il_step *step) {
    return list_versions(arena, plan, step, false);
}

/* Builds store these, so what is hashed is part of the state's format. */
static const char *live_version(il_arena *arena, const char *own_digest, il_inputs inputs,
                                il_sources sources) {
    if (inputs.kind == IL_INPUTS_UNKNOWN) return NULL;
    il_hash hash = il_hash_new();
    il_hash_field(&hash, own_digest);
    il_hash_field(&hash, il_join(arena, inputs.versions, " "));
    il_hash_field(&hash, !sources.digest
                             ? ""
                             : il_format(arena, "%s%s", sources.unseen ? "?" : "", sources.digest));
    return il_hash_finish(&hash, arena);
}

const char *il_step_version(il_arena *arena, const il_plan *plan, const il_step *step) {
    if (!il_step_is_live(step)) return step->build ? step->build->storage->version : NULL;
    const bool stays = step->action == IL_ACTION_NOTHING && step->entry;
    return live_version(arena, stays ? step->entry->own_digest : step->model->own_digest,
                        il_step_inputs(arena, plan, step), step->sources);
}

static bool has_due_windows(il_arena *arena, const il_build *build) {
    return build->storage->windows && il_storage_coverage(arena, build->storage).due.count;
}

bool il_build_is_current(il_arena *arena, const il_plan *plan, const il_step *step,
                         const il_build *build) {
    return il_sources_same(build->sources, step->sources) &&
           il_inputs_same(build->inputs, il_step_inputs(arena, plan, step)) &&
           !il_moved_place(arena, step, build) && !has_due_windows(arena, build);
}

bool il_refresh_is_idle(il_arena *arena, const il_plan *plan, const il_step *step) {
    const il_build *build = step->entry ? step->entry->build : NULL;
    return build && !step->unobservable && il_equal(build->helpers, step->model->python.helpers) &&
           il_build_is_current(arena, plan, step, build);
}

static bool reads_unobserved(const il_step *step) {
    return step->model->unobservable || step->sources.unseen;
}

void il_freshness_survey(const il_plan *plan, il_step *step) {
    bool upstreams_same = true;
    step->unobservable = reads_unobserved(step);
    for (size_t i = 0; i < step->model->upstreams.count; i++) {
        const il_step *upstream = upstream_at(plan, step, i);
        step->unobservable |= upstream->unobservable && il_step_is_live(upstream);
        upstreams_same &= upstream->same_data;
    }
    step->places = il_step_places(plan, step);
    if (!step->entry) return;
    const il_build *build = step->entry->build;
    const il_inputs inputs = list_versions(plan->arena, plan, step, true);
    if (!build || build->storage->kind == IL_STORED_VIEW) {
        step->version_before =
            live_version(plan->arena, step->entry->own_digest, inputs, step->sources);
        step->same_data = upstreams_same;
        return;
    }
    step->version_before = build->storage->version;
    step->was_current = il_inputs_same(build->inputs, inputs) &&
                        il_sources_same(build->sources, step->sources) &&
                        !il_moved_place(plan->arena, step, build);
    step->same_data = upstreams_same && step->was_current && !has_due_windows(plan->arena, build);
}

/* The first upstream whose version is not the one in `inputs`. */
static const il_step *first_moved(const il_plan *plan, const il_step *step, il_strings inputs) {
    for (size_t i = 0; i < step->model->upstreams.count; i++) {
        const il_step *upstream = upstream_at(plan, step, i);
        if (i >= inputs.count || !il_equal(inputs.items[i], upstream->version)) return upstream;
    }
    return NULL;
}

static bool reads_another_engine(const il_plan *plan, const il_step *step) {
    for (size_t i = 0; i < step->model->upstreams.count; i++)
        if (!il_equal(il_step_engine(upstream_at(plan, step, i)), il_step_engine(step)))
            return true;
    return false;
}

static const char *why_build_is_behind(const il_plan *plan, const il_step *step) {
    const il_build *build = step->build;
    if (build->inputs.kind == IL_INPUTS_PARTIAL)
        return "its last write covered only part of its input";
    if (build->inputs.kind == IL_INPUTS_OVERWRITTEN)
        return "its table has since been written to from other inputs";
    if (has_due_windows(plan->arena, build)) return "its last write left out windows that are due";
    const char *place = il_step_is_live(step) ? NULL : il_moved_place(plan->arena, step, build);
    if (place)
        return il_format(plan->arena, "%s %s when it was built", place, il_place_moved_how(place));
    if (step->keeps_up) return NULL;
    /* A view reads its upstreams as they are, unless it reads a copy of one. */
    if (il_step_is_live(step) && !reads_another_engine(plan, step)) return NULL;
    const il_step *moved = first_moved(plan, step, build->inputs.versions);
    if (moved && moved->model->is_source)
        return il_format(plan->arena, "the source %s changed, or was declared, since it was built",
                         moved->model->name);
    if (moved)
        return il_format(plan->arena, "it was built from another version of %s",
                         moved->model->name);
    if (il_sources_same(build->sources, step->sources)) return NULL;
    const il_model *model = step->model;
    if (model->files.count == 1 && !model->streams.count)
        return il_format(plan->arena, "%s changed since it was built", model->files.items[0]);
    return model->files.count ? "its source files changed since it was built"
                              : "its stream has new events";
}

static const char *why_behind(const il_plan *plan, const il_step *step) {
    if (!step->entry && step->action == IL_ACTION_NOTHING) return NULL;
    const char *reason =
        step->build && !il_step_writes(step) ? why_build_is_behind(plan, step) : NULL;
    for (size_t i = 0; !reason && i < step->model->dependencies.count; i++) {
        const il_model *input = step->model->dependencies.items[i];
        if (il_plan_step(plan, input)->behind)
            reason = il_format(plan->arena, "its upstream %s is behind", input->name);
    }
    return reason;
}

void il_freshness_settle(const il_plan *plan, il_step *step) {
    step->behind = why_behind(plan, step);
    if (il_step_is_live(step)) {
        step->version = il_step_version(plan->arena, plan, step);
        step->same_data &= step->action == IL_ACTION_NOTHING || !reads_unobserved(step);
    } else if (!il_step_writes(step) && step->action != IL_ACTION_REUSE) {
        /* Its table stays, so a reader sees what it saw. */
        step->version = il_step_version(plan->arena, plan, step);
        step->same_data = step->entry != NULL;
    } else {
        step->version = il_step_writes(step) ? NULL : il_step_version(plan->arena, plan, step);
        step->same_data &= !step->unobservable && !il_model_holds_history(step->model);
    }
}
