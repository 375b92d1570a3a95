#include "project/selector.h"

#include <fnmatch.h>
#include <string.h>

#include "base/suggest.h"
#include "project/loading.h"

#define TAG "tag:"
#define MODIFIED "state:modified"

enum { MATCHED = 1, WITH_ANCESTORS = 2, WITH_DESCENDANTS = 4 };

typedef struct selection {
    il_arena *arena;
    const il_project *project;
    const bool *modified;
    uint8_t *marks; /* by model */
} selection;

static bool fits(const char *pattern, const char *text) {
    return il_equal_nocase(pattern, text) || fnmatch(pattern, text, FNM_CASEFOLD) == 0;
}

static bool matches(const selection *state, const char *term, const il_model *model) {
    if (il_equal_nocase(term, MODIFIED)) return state->modified && state->modified[model->index];
    if (!il_starts_with(term, TAG))
        return fits(term, model->name) ||
               (model->name == model->table && fits(il_canonical_name(term), model->name));
    for (size_t i = 0; i < model->tags.count; i++)
        if (fits(term + strlen(TAG), model->tags.items[i])) return true;
    return false;
}

static void hint_tag(const il_project *project, const char *tag, il_error *err) {
    il_suggestion nearest = {.typed = tag};
    for (size_t i = 0; i < project->models.count; i++)
        for (size_t j = 0; j < project->models.items[i]->tags.count; j++)
            il_suggest(&nearest, project->models.items[i]->tags.items[j]);
    if (nearest.best) il_hint(err, "did you mean \"" TAG "%s\"?", nearest.best);
}

static il_status fail_unmatched(const il_project *project, const char *selector, const char *term,
                                il_error *err) {
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "the selector \"%s\" matches no model",
                 selector);
    il_hint(err, "use a name, a glob, tag:NAME or " MODIFIED ", with + before or after");
    if (!term) return IL_ENOTFOUND;
    if (il_starts_with(term, TAG))
        hint_tag(project, term + strlen(TAG), err);
    else
        il_hint_model(project, term, err);
    return IL_ENOTFOUND;
}

/* The selector without its affixes, which go into `mark`. */
static const char *term_of(il_arena *arena, const char *selector, uint8_t *mark) {
    const bool before = *selector == '+', after = il_ends_with(selector + before, "+");
    *mark = MATCHED | (before ? WITH_ANCESTORS : 0) | (after ? WITH_DESCENDANTS : 0);
    return il_strndup(arena, selector + before, strlen(selector) - before - after);
}

/* Tried before a text is split, as a name may hold a space or a comma. */
static bool mark_by_name(const selection *state, const char *selector) {
    uint8_t mark = MATCHED;
    const il_model *model = il_project_model(state->project, selector);
    if (!model && il_ends_with(selector, "+")) { /* a name may start with a plus */
        model = il_project_model(state->project,
                                 il_strndup(state->arena, selector, strlen(selector) - 1));
        mark |= WITH_DESCENDANTS;
    }
    if (!model) model = il_project_model(state->project, term_of(state->arena, selector, &mark));
    if (model) state->marks[model->index] |= mark;
    return model;
}

static il_status mark_one(const selection *state, const char *selector, il_error *err) {
    if (mark_by_name(state, selector)) return IL_OK;
    uint8_t mark = 0;
    const char *term = term_of(state->arena, selector, &mark);
    bool any = il_equal_nocase(term, MODIFIED);
    for (size_t i = 0; i < state->project->models.count; i++) {
        if (!matches(state, term, state->project->models.items[i])) continue;
        state->marks[i] |= mark;
        any = true;
    }
    return any ? IL_OK : fail_unmatched(state->project, selector, term, err);
}

static void pass_on(uint8_t *marks, size_t from, il_models to, uint8_t mark) {
    for (size_t i = 0; (marks[from] & mark) && i < to.count; i++) marks[to.items[i]->index] |= mark;
}

static il_status mark_all(selection *state, il_strings selectors, il_error *err) {
    const il_models models = state->project->models;
    state->marks = IL_NEW_ARRAY(state->arena, uint8_t, models.count);
    for (size_t i = 0; i < selectors.count; i++) {
        if (mark_by_name(state, selectors.items[i])) continue;
        const il_strings parts = il_split(state->arena, selectors.items[i], ", \t\r\n");
        if (!parts.count) return fail_unmatched(state->project, selectors.items[i], NULL, err);
        for (size_t j = 0; j < parts.count; j++) IL_TRY(mark_one(state, parts.items[j], err));
    }
    for (size_t i = 0; i < models.count; i++)
        pass_on(state->marks, i, models.items[i]->downstreams, WITH_DESCENDANTS);
    for (size_t i = models.count; i--;)
        pass_on(state->marks, i, models.items[i]->dependencies, WITH_ANCESTORS);
    return IL_OK;
}

il_status il_select_models(il_arena *arena, const il_project *project, il_strings select,
                           il_strings exclude, const bool *modified, bool **selected,
                           il_error *err) {
    selection wanted = {arena, project, modified}, unwanted = wanted;
    IL_TRY(mark_all(&wanted, select, err));
    IL_TRY(mark_all(&unwanted, exclude, err));
    *selected = IL_NEW_ARRAY(arena, bool, project->models.count);
    for (size_t i = 0; i < project->models.count; i++)
        (*selected)[i] = (!select.count || wanted.marks[i]) && !unwanted.marks[i];
    return IL_OK;
}
