#include "plan/guards.h"

#include <string.h>

#include "plan/names.h"

typedef struct published_view {
    const il_environment *environment;
    const il_entry *entry;
} published_view;

typedef struct guard {
    il_arena *arena;
    const il_plan_request *request;
    il_map views; /* made on first use: most projects never need it */
    bool has_views;
} guard;

static const char *view_key(il_arena *arena, const char *engine, const il_table *view) {
    return il_format(arena, "%s %s.%s", engine, view->schema ? view->schema : "main", view->name);
}

static void index_views(guard *self) {
    const il_records *records = self->request->records;
    self->views = il_map_new(self->arena);
    self->has_views = true;
    for (size_t i = 0; i < records->environments.count; i++) {
        const il_environment *environment = records->environments.items[i];
        for (size_t j = 0; j < environment->entries.count; j++) {
            const il_entry *entry = environment->entries.items[j];
            if (!il_entry_has_view(entry)) continue;
            const il_table name = il_view_name(self->arena, &il_duckdb, environment->name,
                                               entry->schema, entry->table);
            published_view *view = IL_NEW(self->arena, published_view);
            *view = (published_view){environment, entry};
            il_map_put(&self->views, view_key(self->arena, entry->build->storage->engine, &name),
                       view);
        }
    }
}

static const published_view *find_view(guard *self, const il_model *model, const il_table *name) {
    if (!self->has_views) index_views(self);
    return il_map_get(&self->views, view_key(self->arena, model->engine->name, name));
}

static il_status guard_references(guard *self, const il_model *model, il_error *err) {
    const il_query *query = model->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++) {
        const il_reference *reference = &query->references.items[i];
        const char *catalog = reference->table.catalog;
        if (model->query.targets[i] ||
            (catalog && !il_equal_nocase(catalog, model->engine->catalog)))
            continue;
        const published_view *view = find_view(self, model, &reference->table);
        if (!view || il_project_model(self->request->project, view->entry->model)) continue;
        il_error_set(err, IL_EDEFINITION, (il_location){0},
                     "model \"%s\" reads \"%s\", which is the view of a model that was deleted",
                     model->name, il_table_label(self->arena, &reference->table));
        il_hint(err, "restore the model \"%s\", or stop reading it", view->entry->model);
        return il_sql_blame(query->text, reference->start, err);
    }
    return IL_OK;
}

static il_status guard_view_name(guard *self, const il_model *model, il_error *err) {
    const il_environment *environment = self->request->environment;
    if (il_environment_entry(environment, model->name)) return IL_OK;
    const il_table name =
        il_view_name(self->arena, &il_duckdb, environment->name, model->schema, model->table);
    const published_view *view = strstr(name.schema, "__") ? find_view(self, model, &name) : NULL;
    if (!view || il_equal(view->environment->name, environment->name)) return IL_OK;
    il_error_set(err, IL_EREFUSED, model->location,
                 "the view of \"%s\" would be %s, which is \"%s\" in the environment %s",
                 model->name, il_table_label(self->arena, &name), view->entry->model,
                 view->environment->name);
    return il_hint(err, "use another name for the environment or the model's schema");
}

il_status il_guard_names(il_arena *arena, const il_plan_request *request, il_error *err) {
    guard self = {.arena = arena, .request = request};
    for (size_t i = 0; i < request->project->models.count; i++) {
        if (request->roles[i] == IL_UNSELECTED) continue;
        IL_TRY(guard_references(&self, request->project->models.items[i], err));
        IL_TRY(guard_view_name(&self, request->project->models.items[i], err));
    }
    return IL_OK;
}

/* Adds the labels of the lines of `lines` that `others` lacks. */
static void add_labels(il_arena *arena, const char *lines, const char *others, il_strings *labels) {
    const il_strings own = il_split(arena, lines, "\n"), other = il_split(arena, others, "\n");
    for (size_t i = 0; i < own.count; i++) {
        const char *space = strchr(own.items[i], ' ');
        if (space && !il_strings_have(other, own.items[i]) && !il_strings_have(*labels, space + 1))
            IL_PUSH(arena, *labels, space + 1);
    }
}

void il_warn_of_helpers(il_plan *plan) {
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        const il_model *model = step->model;
        if (model->language != IL_LANGUAGE_PYTHON || plan->request.roles[i] == IL_UNSELECTED)
            continue;
        /* Another checkout may have built it with newer code than the daemon's. */
        const bool may_regress = il_step_writes(step) && plan->request.published_only &&
                                 plan->request.project->config->state_url;
        const il_build *build = may_regress && step->entry ? step->entry->build : step->build;
        if (!build || (il_step_writes(step) && !may_regress)) continue;
        const char *now = model->python.helpers ? model->python.helpers : "";
        const char *then = build->helpers ? build->helpers : "";
        il_strings labels = {0};
        add_labels(plan->arena, now, then, &labels);
        add_labels(plan->arena, then, now, &labels);
        if (labels.count && may_regress)
            IL_PUSH(plan->arena, plan->warnings,
                    {il_format(plan->arena, "%s is refreshed with other code than last time: %s",
                               model->name, il_join(plan->arena, labels, ", ")),
                     "update this checkout if it is behind; with `track_python_helpers: true`, "
                     "such a model is left as it is",
                     model->location});
        else if (labels.count)
            IL_PUSH(plan->arena, plan->warnings,
                    {il_format(plan->arena, "%s is not rebuilt, though what it uses changed: %s",
                               model->name, il_join(plan->arena, labels, ", ")),
                     "bump the model's `version`, or set `track_python_helpers: true` in "
                     "interlace.yaml",
                     model->location});
    }
}
