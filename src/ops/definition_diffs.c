#include "ops/definition_diffs.h"

#include <string.h>

#include "base/files.h"
#include "base/json.h"
#include "plan/diff.h"
#include "project/sealing.h"
#include "project/seed.h"
#include "state/load.h"

enum { LARGEST_SEED = 4 << 20 };

/* Both sides are in the form that the state keeps, so they differ only where the files do. */
typedef struct pair {
    il_call *call;
    const char *against;
    il_value *before, *after, *diffs;
} pair;

static void add_diff(const pair *self, const char *of, const char *diff) {
    il_value *value = il_add_object(self->diffs);
    il_put_string(value, "of", of);
    il_put_string(value, "against", self->against);
    il_put_string(value, "diff", diff);
}

static void compare(const pair *self, const char *of, const char *before, const char *after) {
    const char *diff = il_text_diff(self->call->arena, before, after);
    if (diff) add_diff(self, of, il_hide_seals(self->call->arena, diff));
}

/* A line for each key, and for each item of a list of objects such as the checks. */
static void add_lines(il_arena *arena, il_strings *lines, const char *key, const il_value *value) {
    const bool is_split =
        value && value->kind == IL_LIST && (!il_size(value) || il_at(value, 0)->kind == IL_OBJECT);
    for (size_t i = 0; value && i < (is_split ? il_size(value) : 1); i++)
        IL_PUSH(
            arena, *lines,
            il_format(arena, "%s: %s", key, il_json(arena, is_split ? il_at(value, i) : value)));
}

static const char *settings_of(il_arena *arena, const il_value *stored) {
    const il_value *keys = il_get(stored, "keys"), *comments = il_get(stored, "comments"),
                   *checks = il_get(stored, "python_checks");
    il_strings lines = {0};
    for (size_t i = 0; i < il_size(keys); i++)
        add_lines(arena, &lines, keys->members.items[i].key, il_at(keys, i));
    for (size_t i = 0; i < il_size(comments); i++)
        add_lines(arena, &lines, il_format(arena, "column %s", comments->members.items[i].key),
                  il_at(comments, i));
    for (size_t i = 0; i < il_size(checks); i++)
        add_lines(arena, &lines,
                  il_format(arena, "Python check %s", il_get_string(il_at(checks, i), "name")),
                  il_get(il_at(checks, i), "source_digest"));
    il_strings_sort(lines);
    return il_join(arena, lines, "\n");
}

/* A seed's columns and then its rows. NULL if it is too large, or gc has removed its copy. */
static const char *rows_of(const il_call *call, const il_value *stored) {
    const char *copy = il_get_string(stored, "clean_copy"), *query = il_get_string(stored, "query");
    const char *from = query ? strchr(query, '{') : NULL, *to = query ? strrchr(query, '}') : NULL;
    char *rows = NULL;
    size_t length = 0;
    il_error unread = {0};
    const bool is_read = copy && from && to &&
                         il_file_read(call->arena, call->config->root, copy, LARGEST_SEED, &rows,
                                      &length, &unread) == IL_OK;
    il_error_clear(&unread);
    return is_read ? il_format(call->arena, "%.*s\n%s", (int)(to + 1 - from), from, rows) : NULL;
}

static void compare_rows(const pair *self, const il_model *seed) {
    if (il_equal(il_get_string(self->before, "digest"), il_get_string(self->after, "digest")))
        return;
    il_error unwritten = {0};
    il_seed_write_copy(self->call->config->root, seed->definition, &unwritten);
    il_error_clear(&unwritten);
    const char *before = rows_of(self->call, self->before),
               *after = rows_of(self->call, self->after);
    if (before && after)
        compare(self, "rows", before, after);
    else
        add_diff(self, "rows", NULL);
}

static const char *source_of(const il_value *stored) {
    return il_get_string(stored, il_get(stored, "query") ? "query" : "source");
}

static il_status add_diffs(il_call *call, const il_environment *environment, il_value *change,
                           il_error *err) {
    il_arena *arena = call->arena;
    const il_model *model = il_project_model(call->project, il_get_string(change, "name"));
    pair self = {call, .diffs = il_put_list(change, "diffs")};
    if (!model) return IL_OK;
    il_put_string(change, "language", il_language_name(model->language));
    if (!il_environment_entry(environment, model->name))
        environment = il_records_environment(arena, call->records, IL_PRODUCTION);
    il_entry *entry = il_environment_entry(environment, model->name);
    if (!entry || (il_equal(entry->own_digest, model->own_digest) &&
                   il_equal(entry->checks_digest, model->entry_digest)))
        return IL_OK;
    IL_TRY(il_definition_load(call->state, arena, entry, err));
    const char *after = il_model_definition(arena, call->config, model);
    IL_TRY(il_json_parse(arena, entry->definition, strlen(entry->definition), &self.before, err));
    IL_TRY(il_json_parse(arena, after, strlen(after), &self.after, err));
    self.against = environment->name;
    compare(&self, "settings", settings_of(arena, self.before), settings_of(arena, self.after));
    if (model->language == IL_LANGUAGE_SEED)
        compare_rows(&self, model);
    else if (!il_get_string(change, "diff") && !il_equal(entry->own_digest, model->own_digest))
        compare(&self, "source", source_of(self.before), source_of(self.after));
    return IL_OK;
}

il_status il_add_definition_diffs(il_call *call, const il_environment *environment, il_value *plan,
                                  il_error *err) {
    const il_value *lists[] = {il_get(plan, "changes"), il_get(plan, "steps")};
    for (size_t i = 0; i < IL_COUNT(lists); i++)
        for (size_t j = 0; j < il_size(lists[i]); j++)
            IL_TRY(add_diffs(call, environment, il_at(lists[i], j), err));
    return IL_OK;
}
