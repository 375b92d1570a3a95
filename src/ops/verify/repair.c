#include "ops/verify/repair.h"

#include "ops/deploy.h"
#include "ops/verify/caveats.h"

/* One deployment. All of these are by model index. */
typedef struct round {
    il_repair *repairs;
    bool *selected;
    bool *mended;  /* it differs, and nothing upstream does, so its difference is its own */
    bool *changes; /* it is mended, or refreshed after one that is */
    bool any;
} round;

static bool reads_changes(const round *next, const il_model *model) {
    for (size_t i = 0; i < model->upstreams.count; i++)
        if (next->changes[model->upstreams.items[i]->index]) return true;
    return false;
}

/* What was found under an upstream that is about to change no longer counts, and is found again. */
static round plan_round(const il_repairing *work, const il_survey *survey) {
    const il_plan *plan = survey->plan;
    il_arena *arena = work->call->arena;
    round next = {IL_NEW_ARRAY(arena, il_repair, plan->count),
                  IL_NEW_ARRAY(arena, bool, plan->count), IL_NEW_ARRAY(arena, bool, plan->count),
                  IL_NEW_ARRAY(arena, bool, plan->count)};
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        const il_finding *finding = &survey->findings[i];
        const bool follows = reads_changes(&next, step->model) && work->allowed[i] &&
                             !il_why_unrepeatable(plan, step);
        next.mended[i] = finding->kind == IL_FOUND_DIFFERENT && (!follows || finding->is_gone);
        next.changes[i] = follows || next.mended[i];
        const bool confirmed = !follows && finding->kind == IL_FOUND_SAME && step->unverified;
        if (next.mended[i] || confirmed) next.repairs[i] = (il_repair){finding->redo, !follows};
        next.selected[i] = next.changes[i] || confirmed;
        next.any |= next.selected[i];
    }
    return next;
}

int64_t il_survey_gated_rows(const il_survey *survey) {
    int64_t rows = 0;
    for (size_t i = 0; i < survey->plan->count; i++)
        if (survey->findings[i].kind == IL_FOUND_DIFFERENT) rows += survey->findings[i].lost;
    return il_plan_in_production(survey->plan) ? rows : 0;
}

static il_status pass_gate(const il_repairing *work, const il_survey *survey, const round *next,
                           il_error *err) {
    il_arena *arena = work->call->arena;
    if (il_get_bool(work->call->request, "force") || !il_plan_in_production(survey->plan))
        return IL_OK;
    il_strings names = {0};
    int64_t rows = 0;
    for (size_t i = 0; i < survey->plan->count; i++) {
        if (!next->mended[i] || !survey->findings[i].lost) continue;
        IL_PUSH(arena, names, survey->plan->steps[i].model->name);
        rows += survey->findings[i].lost;
    }
    if (!rows) return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0},
                 "%s: it would lose %s of history that the source no longer has (%s)",
                 il_size(work->runs) ? "the repair stopped" : "nothing was repaired",
                 il_counted(arena, rows, "row"), il_join(arena, names, ", "));
    return il_hint(err, "add --force to give up that history, or --exclude %s to repair the rest",
                   il_join(arena, names, ","));
}

static il_status deploy(const il_repairing *work, const round *next, il_error *err) {
    il_call part = il_call_part(work->call, work->call->request);
    const il_plan_request wanted = {.refresh = true, .repairs = next->repairs};
    const il_status status = il_deploy_selected(&part, "repair", wanted, next->selected, err);
    if (part.result) il_add(work->runs, part.result);
    il_call_close(&part);
    return status;
}

static il_status survey_again(const il_repairing *work, const round *done, il_survey *survey,
                              il_error *err) {
    il_call part = il_call_part(work->call, work->call->request);
    const il_status status = il_survey_models(&part, done->changes, survey, err);
    il_call_close(&part);
    return status;
}

/* Since a model is mended only once for each change upstream, the rounds come to an end. */
static il_status note_outcome(const il_repairing *work, const round *done, const il_survey *after,
                              il_error *err) {
    const il_model *stubborn = NULL;
    for (size_t i = 0; i < after->plan->count; i++) {
        if (!done->changes[i]) continue;
        const il_model *model = after->plan->steps[i].model;
        const il_finding *found = &after->findings[i];
        il_finding *known = &work->survey->findings[i];
        const bool differed = known->kind == IL_FOUND_DIFFERENT || known->kind == IL_FOUND_REPAIRED;
        if (differed && found->kind == IL_FOUND_SAME)
            known->kind = IL_FOUND_REPAIRED;
        else
            *known = *found;
        if (found->kind == IL_FOUND_DIFFERENT && !reads_changes(done, model)) stubborn = model;
    }
    if (!stubborn) return IL_OK;
    il_error_set(err, IL_EDATA, stubborn->location, "model \"%s\" still differs after its repair",
                 stubborn->name);
    return il_detail(err, "Either its inputs changed meanwhile, or its query gives other rows\n"
                          "each time that it runs.");
}

il_status il_repair_models(const il_repairing *repairing, il_error *err) {
    il_survey survey = *repairing->survey;
    for (round next = plan_round(repairing, &survey); next.any;
         next = plan_round(repairing, &survey)) {
        IL_TRY(pass_gate(repairing, &survey, &next, err));
        IL_TRY(deploy(repairing, &next, err));
        IL_TRY(survey_again(repairing, &next, &survey, err));
        IL_TRY(note_outcome(repairing, &next, &survey, err));
    }
    return IL_OK;
}
