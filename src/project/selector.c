#include "project/selector.h"

#include <fnmatch.h>
#include <string.h>

#include "base/files.h"
#include "base/suggest.h"
#include "project/loading.h"
#include <stdlib.h>

#define TAG "tag:"
#define PATH "path:"
#define SOURCE "source:"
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

/* A file, a folder, or a glob of either. */
static bool lies_in(const char *pattern, const char *file) {
    while (il_starts_with(pattern, "./")) pattern += 2;
    const size_t length = strlen(pattern);
    if (!file || !length) return false;
    return (il_starts_with(file, pattern) &&
            (pattern[length - 1] == '/' || file[length] == '/' || !file[length])) ||
           fnmatch(pattern, file, FNM_LEADING_DIR) == 0;
}

static bool matches(const selection *state, const char *term, const il_model *model) {
    if (il_equal_nocase(term, MODIFIED)) return state->modified && state->modified[model->index];
    if (il_starts_with(term, PATH)) return lies_in(term + strlen(PATH), model->location.file);
    if (il_starts_with(term, SOURCE))
        return model->is_source && (fits(term + strlen(SOURCE), model->name) ||
                                    fits(term + strlen(SOURCE), model->schema));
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

static void hint_place(const il_project *project, const char *term, il_error *err) {
    const bool of_source = il_starts_with(term, SOURCE);
    il_suggestion nearest = {.typed = strchr(term, ':') + 1};
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i];
        if (model->is_source != of_source || !model->location.file) continue;
        il_suggest(&nearest, of_source ? model->name : model->location.file);
        if (!of_source) il_suggest(&nearest, il_path_directory(err->arena, model->location.file));
    }
    if (nearest.best)
        il_hint(err, "did you mean \"%s%s\"?", of_source ? SOURCE : PATH, nearest.best);
}

static il_status fail_unmatched(const il_project *project, const char *selector, const char *term,
                                il_error *err) {
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "the selector \"%s\" matches no model",
                 selector);
    il_hint(err, "use a name, a glob, tag:NAME, path:FOLDER, source:NAME or " MODIFIED
                 ", with + before or after");
    if (!term) return IL_ENOTFOUND;
    if (il_starts_with(term, TAG))
        hint_tag(project, term + strlen(TAG), err);
    else if (il_starts_with(term, PATH) || il_starts_with(term, SOURCE))
        hint_place(project, term, err);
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

/* How far a selector reaches each way: 2+orders+1. */
typedef struct depths {
    const char *term;
    size_t up, down;
    bool is_bounded;
} depths;

static depths read_depths(il_arena *arena, const char *selector) {
    depths read = {selector};
    const size_t digits = strspn(selector, "0123456789");
    if (selector[digits] == '+' && selector[digits + 1]) {
        read.up = digits ? strtoul(selector, NULL, 10) : SIZE_MAX;
        read.is_bounded = digits;
        read.term += digits + 1;
    }
    const char *plus = strrchr(read.term, '+');
    if (!plus || plus[1 + strspn(plus + 1, "0123456789")]) return read;
    read.down = plus[1] ? strtoul(plus + 1, NULL, 10) : SIZE_MAX;
    read.is_bounded |= plus[1] != '\0';
    read.term = il_strndup(arena, read.term, (size_t)(plus - read.term));
    return read;
}

static void spread(const selection *state, const uint8_t *from, size_t depth, bool upwards,
                   bool *reached) {
    const il_models models = state->project->models;
    size_t *left = IL_NEW_ARRAY(state->arena, size_t, models.count);
    for (size_t step = 0; step < models.count; step++) {
        const size_t at = upwards ? models.count - 1 - step : step;
        const il_models next =
            upwards ? models.items[at]->dependencies : models.items[at]->downstreams;
        if (from[at]) left[at] = depth;
        reached[at] |= from[at] != 0;
        for (size_t i = 0; left[at] && i < next.count; i++) {
            const size_t index = next.items[i]->index;
            reached[index] = true;
            if (left[index] < left[at] - 1) left[index] = left[at] - 1;
        }
    }
}

/* For a&b, and for a selector with a depth. */
static il_status mark_intersection(const selection *state, const char *selector, il_error *err) {
    const size_t count = state->project->models.count;
    const il_strings parts = il_split(state->arena, selector, "&");
    if (!parts.count || *selector == '&' || il_ends_with(selector, "&"))
        return fail_unmatched(state->project, selector, NULL, err);
    size_t *votes = IL_NEW_ARRAY(state->arena, size_t, count);
    for (size_t i = 0; i < parts.count; i++) {
        selection own = *state;
        own.marks = IL_NEW_ARRAY(state->arena, uint8_t, count);
        bool *reached = IL_NEW_ARRAY(state->arena, bool, count);
        const depths read = read_depths(state->arena, parts.items[i]);
        IL_TRY(mark_one(&own, read.term, err));
        spread(state, own.marks, read.up, true, reached);
        spread(state, own.marks, read.down, false, reached);
        for (size_t j = 0; j < count; j++)
            if (reached[j] && ++votes[j] == parts.count) state->marks[j] |= MATCHED;
    }
    return IL_OK;
}

static il_status mark_part(const selection *state, const char *selector, il_error *err) {
    if (mark_by_name(state, selector)) return IL_OK;
    bool is_plain = !strchr(selector, '&') && !read_depths(state->arena, selector).is_bounded;
    uint8_t mark = 0;
    const char *term = term_of(state->arena, selector, &mark);
    for (size_t i = 0; !is_plain && i < state->project->models.count; i++)
        is_plain = matches(state, term, state->project->models.items[i]); /* as tag:r&d does */
    return (is_plain ? mark_one : mark_intersection)(state, selector, err);
}

/* Without the spaces around each &, which would split it. */
static const char *tighten(il_arena *arena, const char *selectors) {
    il_buf tight = il_buf_new(arena);
    for (const char *at = selectors; *at; at++) {
        const size_t spaces = strspn(at, " ");
        if (spaces && (at[spaces] == '&' || (at > selectors && at[-1] == '&')))
            at += spaces - 1;
        else
            il_buf_putc(&tight, *at);
    }
    return tight.text;
}

static il_status mark_all(selection *state, il_strings selectors, il_error *err) {
    const il_models models = state->project->models;
    state->marks = IL_NEW_ARRAY(state->arena, uint8_t, models.count);
    for (size_t i = 0; i < selectors.count; i++) {
        if (mark_by_name(state, selectors.items[i])) continue;
        const il_strings parts =
            il_split(state->arena, tighten(state->arena, selectors.items[i]), ", \t\r\n");
        if (!parts.count) return fail_unmatched(state->project, selectors.items[i], NULL, err);
        for (size_t j = 0; j < parts.count; j++) IL_TRY(mark_part(state, parts.items[j], err));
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
