/* The project's checks, each with its latest result in an environment. */
#include "base/files.h"
#include "ops/assertion.h"
#include "ops/describe.h"
#include "ops/planning.h"
#include "state/runs.h"

static const il_option option_model = {"model", IL_OPTION_TEXT, "Only this model's checks", "MODEL",
                                       'm'};

typedef struct listing {
    il_call *call;
    il_environment *environment;
    const il_project *published;
    il_map latest;
} listing;

static const char *key_of(il_arena *arena, const il_value *check) {
    return il_format(arena, "%s\n%s", il_get_string(check, "model"), il_get_string(check, "name"));
}

static il_status load(listing *self, il_error *err) {
    il_call *call = self->call;
    il_value *results = NULL;
    IL_TRY(il_call_environment(call, &self->environment, err));
    IL_TRY(il_check_results_load(call->state, call->arena, self->environment->name, &results, err));
    for (size_t i = 0; i < il_size(results); i++)
        il_map_put(&self->latest, key_of(call->arena, il_at(results, i)), il_at(results, i));
    self->published = il_published_project(call, self->environment);
    if (!self->published) self->published = call->project;
    return IL_OK;
}

static const il_check *namesake(const il_project *project, const il_model *model,
                                const il_check *check) {
    const il_model *other = il_project_model(project, model->name);
    for (size_t i = 0; other && i < other->checks.count; i++)
        if (il_equal(other->checks.items[i].name, check->name)) return &other->checks.items[i];
    return NULL;
}

static bool is_published(const listing *self, const il_model *model, const il_check *check) {
    il_arena *arena = self->call->arena;
    const il_check *live = namesake(self->published, model, check);
    return live && il_environment_entry(self->environment, model->name) &&
           live->severity == check->severity &&
           il_equal(il_check_assertion(arena, live), il_check_assertion(arena, check));
}

/* Results are stored by name, so an edited check would inherit its predecessor's. */
static bool predates_edit(const il_call *call, const il_check *check, const il_value *result) {
    int64_t checked = 0;
    return il_get_string(result, "checked_at") &&
           il_time_parse(il_get_string(result, "checked_at"), &checked) &&
           checked < il_path_modified_at(call->config->root, check->location.file);
}

static il_value *add_check(listing *self, const il_model *model, const il_check *check) {
    static const char *const result_keys[] = {"status", "failures", "message", "sample",
                                              "checked_at"};
    il_call *call = self->call;
    il_value *value = il_add(call->result, il_describe_check(call->arena, model, check));
    const il_value *result = il_map_get(&self->latest, key_of(call->arena, value));
    const bool published = is_published(self, model, check);
    if (!published && predates_edit(call, check, result)) result = NULL;
    for (size_t i = 0; i < IL_COUNT(result_keys); i++)
        il_put(value, result_keys[i], il_get(result, result_keys[i]));
    il_put_bool(value, "published", published);
    return value;
}

static void add_removed(listing *self, const il_model *only) {
    for (size_t i = 0; i < self->published->models.count; i++) {
        const il_model *model = self->published->models.items[i];
        if (only && !il_equal_nocase(model->name, only->name)) continue;
        for (size_t j = 0; j < model->checks.count; j++)
            if (!namesake(self->call->project, model, &model->checks.items[j]))
                il_put_bool(add_check(self, model, &model->checks.items[j]), "removed", true);
    }
}

static il_status run(il_call *call, il_error *err) {
    const char *name = il_get_string(call->request, "model");
    const il_model *only = NULL;
    bool *selected = NULL;
    listing self = {call, .latest = il_map_new(call->arena)};
    IL_TRY(il_call_project(call, err));
    if (name) IL_TRY(il_project_require(call->project, name, &only, err));
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(load(&self, err));

    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (!selected[i] || (only && model != only)) continue;
        for (size_t j = 0; j < model->checks.count; j++)
            add_check(&self, model, &model->checks.items[j]);
    }
    if (il_get_bool(call->request, "removed")) add_removed(&self, only);
    return IL_OK;
}

const il_operation il_op_checks_list = {
    .name = "checks_list",
    .summary = "List the checks, each with its latest result",
    .shape = "[{" IL_CHECK_FIELDS ", status: string or null, published: boolean}]",
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&il_option_environment, &il_option_select, &il_option_exclude,
                                   &option_model, &il_option_removed, &il_option_var, NULL},
    .run = run,
};
