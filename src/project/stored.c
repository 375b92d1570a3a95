/* Definitions as the state keeps them, and projects in which they stand for the files. */
#include "base/json.h"
#include "base/thread.h"
#include "project/loading.h"
#include "project/model_keys.h"
#include "project/sealing.h"

#include <string.h>

enum { FORMAT = 1 };

static void put_link(il_value *links, il_map *seen, const il_table *table, const il_model *target) {
    const char *label = il_table_label(links->arena, table);
    if (!target || il_is_source_table(target) || il_map_get(seen, label)) return;
    il_map_put(seen, label, label);
    il_put_string(links, label, target->name);
}

static void put_query_links(il_value *links, il_map *seen, const il_linked_query *query) {
    for (size_t i = 0; query->parsed && i < query->parsed->references.count; i++)
        put_link(links, seen, &query->parsed->references.items[i].table, query->targets[i]);
}

static void put_links(il_value *links, const il_model *model) {
    il_map seen = il_map_new(links->arena);
    put_query_links(links, &seen, &model->query);
    for (size_t i = 0; i < model->checks.count; i++) {
        const il_check *check = &model->checks.items[i];
        put_query_links(links, &seen, &check->query);
        put_query_links(links, &seen, &check->filter);
        if (check->to) put_link(links, &seen, &check->to_table, check->to);
    }
}

/* What the project's settings decided is written out, as they may change. */
static il_value *explicit_keys(il_arena *arena, const il_model *model) {
    const il_value *given = model->definition->keys;
    il_value *keys = given ? il_value_copy(arena, given) : il_object(arena);
    il_replace(keys, "engine", il_string(arena, model->engine->name));
    if (model->language == IL_LANGUAGE_SQL)
        il_replace(
            keys, "dialect",
            il_string(arena, model->dialect ? model->dialect : model->engine->dialect->name));
    il_value *declared = il_get(keys, "depends_on");
    if (!declared && model->python.parameters.count) declared = il_put_list(keys, "depends_on");
    for (size_t i = 0; i < model->python.parameters.count; i++)
        il_add_string(declared, model->python.parameters.items[i].upstream->name);
    return keys;
}

const char *il_model_definition(il_arena *arena, const il_config *config, const il_model *model) {
    const il_definition *definition = model->definition;
    il_arena *scratch = il_arena_new();
    il_value *stored = il_object(scratch);
    il_put_int(stored, "format", FORMAT);
    il_put_string(stored, "name", model->name);
    il_put_string(stored, "file", model->location.file);
    il_put_int(stored, "line", model->location.line);
    il_put_string(stored, "language", il_language_name(model->language));
    il_put(stored, "keys", explicit_keys(scratch, model));
    il_put_string(stored, "settings_digest", model->settings_digest);
    il_put_string(stored, "own_digest", model->own_digest);
    il_put_string(stored, "checks_digest", model->checks_digest);
    if (!il_equal(model->entry_digest, model->checks_digest))
        il_put_string(stored, "entry_digest", model->entry_digest);
    if (model->comments) il_put(stored, "comments", il_value_copy(scratch, model->comments));
    if (model->is_source)
        il_put(stored, "declared_source", il_value_copy(scratch, definition->declared_source));
    il_put_string(stored, "digest", definition->digest);
    if (definition->clean_copy) il_put_string(stored, "clean_copy", definition->clean_copy);
    put_links(il_put_object(stored, "links"), model);
    if (model->query.parsed) {
        il_put_string(stored, "query", model->query.parsed->text->buf.text);
        il_put_int(stored, "query_line", definition->query_start.line);
        il_put_int(stored, "query_column", definition->query_start.column);
    } else {
        il_put_string(stored, "source", definition->source);
        il_put_string(stored, "helpers", definition->helpers);
        il_put(stored, "parameters", il_string_list(scratch, definition->parameters));
    }
    il_value *checks = il_put_list(stored, "python_checks");
    for (size_t i = 0; i < definition->python_checks.count; i++)
        il_replace(il_add(checks, il_value_copy(scratch, definition->python_checks.items[i])),
                   "function", NULL);
    il_seal(config, stored);
    const char *json = il_strdup(arena, il_json(scratch, stored));
    il_arena_free(scratch);
    return json;
}

/* A function can only be called if the files still hold the same one. */
static void borrow_functions(il_definition *definition, const il_definition *on_disk) {
    if (on_disk->function && il_equal(on_disk->digest, definition->digest)) {
        definition->function = on_disk->function;
        definition->helpers = on_disk->helpers;
        definition->reads_outside = on_disk->reads_outside;
    }
    for (size_t i = 0; i < definition->python_checks.count; i++) {
        il_value *check = (il_value *)definition->python_checks.items[i];
        for (size_t j = 0; j < on_disk->python_checks.count; j++) {
            const il_value *loaded = on_disk->python_checks.items[j];
            if (il_equal(il_get_string(check, "name"), il_get_string(loaded, "name")) &&
                il_equal(il_get_string(check, "source_digest"),
                         il_get_string(loaded, "source_digest")))
                il_replace(check, "function", il_get(loaded, "function"));
        }
    }
}

static il_definition *restore(il_loading *loading, const il_value *stored) {
    il_arena *arena = loading->arena;
    const char *file = il_get_string(stored, "file");
    il_map *links = IL_NEW(arena, il_map);
    *links = il_map_new(arena);
    il_definition *definition = IL_NEW(arena, il_definition);
    *definition = (il_definition){
        .name = il_get_string(stored, "name"),
        .location = {file, (int)il_get_int(stored, "line", 0)},
        .language = (il_language)il_get_choice(stored, "language", il_languages),
        .source = il_get_string(stored, il_get(stored, "query") ? "query" : "source"),
        .query = il_get_string(stored, "query"),
        .query_start = {file, (int)il_get_int(stored, "query_line", 0),
                        (int)il_get_int(stored, "query_column", 0)},
        .digest = il_get_string(stored, "digest"),
        .clean_copy = il_get_string(stored, "clean_copy"),
        .helpers = il_get_string(stored, "helpers"),
        .parameters = il_get_strings(arena, stored, "parameters"),
        .descriptions = il_get(stored, "comments"),
        .declared_source = il_get(stored, "declared_source"),
        .links = links,
    };
    loading->problems.fallback = definition->location;
    definition->keys =
        il_validate(&loading->problems, &il_model_header, "keys", il_get(stored, "keys"));
    const il_value *linked = il_get(stored, "links"), *checks = il_get(stored, "python_checks");
    for (size_t i = 0; i < il_size(linked); i++)
        il_map_put(links, linked->members.items[i].key, il_text(il_at(linked, i)));
    for (size_t i = 0; i < il_size(checks); i++)
        IL_PUSH(arena, definition->python_checks, il_at(checks, i));
    return definition;
}

typedef struct parsing {
    il_strings texts;
    il_value **stored; /* NULL for what is no JSON */
} parsing;

static void parse_stored(void *context, size_t index, il_arena *arena) {
    const parsing *self = context;
    const char *text = self->texts.items[index];
    il_error damage = {0};
    if (il_json_parse(arena, text, strlen(text), &self->stored[index], &damage) != IL_OK)
        self->stored[index] = NULL;
    il_error_clear(&damage);
}

static il_status check_stored(const il_value *stored, il_error *err) {
    if (il_get_int(stored, "format", 0) > FORMAT)
        return il_fail(err, IL_ESTATE, "a newer Interlace published this project; upgrade");
    if (il_get_string(stored, "name") && il_get(stored, "keys") &&
        il_get_string(stored, "own_digest") && il_get_string(stored, "checks_digest"))
        return IL_OK;
    return il_fail(err, IL_ESTATE, "a published definition in the state is damaged");
}

/* Most definitions are published as they are on disk, where they have been parsed. */
static void borrow_parsing(il_loading *loading, const il_model *on_disk) {
    const il_query *parsed = on_disk ? on_disk->query.parsed : NULL;
    if (!parsed || !loading->unparsed.count) return;
    const il_unparsed *own = &loading->unparsed.items[loading->unparsed.count - 1];
    if (own->text->dialect != parsed->text->dialect ||
        !il_equal(own->text->buf.text, parsed->text->buf.text))
        return;
    il_query *copy = IL_NEW(loading->arena, il_query);
    *copy = *parsed;
    copy->text = own->text;
    own->model->query.parsed = copy;
    loading->unparsed.count--;
}

static void add_stored(il_loading *loading, const il_project *base, const il_value *stored) {
    il_definition *definition = restore(loading, stored);
    const il_model *on_disk = il_project_model(base, definition->name);
    if (on_disk) borrow_functions(definition, on_disk->definition);
    il_model *model = il_add_model(loading, definition);
    borrow_parsing(loading, on_disk);
    il_parse_models(loading);
    if (!model) return;
    model->settings_digest = il_get_string(stored, "settings_digest");
    model->own_digest = il_get_string(stored, "own_digest");
    model->checks_digest = il_get_string(stored, "checks_digest");
    model->entry_digest =
        il_get_string(stored, il_get(stored, "entry_digest") ? "entry_digest" : "checks_digest");
    model->comments = definition->descriptions;
}

static void check_links(il_loading *loading, const il_value *stored) {
    const il_value *links = il_get(stored, "links");
    for (size_t i = 0; i < il_size(links); i++)
        if (!il_project_model(loading->project, il_text(il_at(links, i))))
            il_problem(&loading->problems, (il_location){il_get_string(stored, "file")},
                       "the published model \"%s\" reads \"%s\", which is no longer a model",
                       il_get_string(stored, "name"), il_text(il_at(links, i)));
}

/* A copy of an array of models that points into `project`. */
static const il_model **repoint(il_loading *loading, const il_model **models, size_t count) {
    const il_model **copy = IL_NEW_ARRAY(loading->arena, const il_model *, count);
    for (size_t i = 0; i < count; i++)
        if (models[i]) copy[i] = il_project_model(loading->project, models[i]->name);
    return copy;
}

static void repoint_query(il_loading *loading, il_linked_query *query) {
    if (query->parsed)
        query->targets = repoint(loading, query->targets, query->parsed->references.count);
}

static void repoint_model(il_loading *loading, il_model *model) {
    const il_model before = *model;
    model->upstreams.items = repoint(loading, before.upstreams.items, before.upstreams.count);
    model->check_upstreams.items =
        repoint(loading, before.check_upstreams.items, before.check_upstreams.count);
    model->downstreams = (il_models){0};
    repoint_query(loading, &model->query);
    memset(&model->checks, 0, sizeof model->checks);
    for (size_t i = 0; i < before.checks.count; i++) {
        il_check check = before.checks.items[i];
        check.to = *repoint(loading, &check.to, 1);
        repoint_query(loading, &check.query);
        repoint_query(loading, &check.filter);
        IL_PUSH(loading->arena, model->checks, check);
    }
    memset(&model->python.parameters, 0, sizeof model->python.parameters);
    for (size_t i = 0; i < before.python.parameters.count; i++) {
        il_parameter parameter = before.python.parameters.items[i];
        parameter.upstream = *repoint(loading, &parameter.upstream, 1);
        IL_PUSH(loading->arena, model->python.parameters, parameter);
    }
}

static void add_copy(il_loading *loading, const il_model *model) {
    il_project *project = loading->project;
    il_model *copy = IL_NEW(loading->arena, il_model);
    *copy = *model;
    copy->index = project->models.count;
    IL_PUSH(loading->arena, project->models, copy);
    il_map_put(&project->models_by_name, copy->name, copy);
}

il_status il_project_overlay(il_arena *arena, const il_project *base, il_strings definitions,
                             il_project **project, il_error *err) {
    il_value **stored = IL_NEW_ARRAY(arena, il_value *, definitions.count);
    il_in_shares(arena, definitions.count, parse_stored, &(parsing){definitions, stored});
    for (size_t i = 0; i < definitions.count; i++) {
        IL_TRY(check_stored(stored[i], err));
        il_unseal(base->config, stored[i]);
    }
    il_loading loading = il_loading_new(arena, base->config);
    for (size_t i = 0; i < base->streams.count; i++)
        il_register_stream(&loading, &base->streams.items[i]);
    for (size_t i = 0; i < definitions.count; i++) add_stored(&loading, base, stored[i]);
    const size_t restored = loading.project->models.count;
    for (size_t i = 0; i < base->models.count; i++)
        if (!il_project_model(loading.project, base->models.items[i]->name))
            add_copy(&loading, base->models.items[i]);
    for (size_t i = 0; i < definitions.count; i++) check_links(&loading, stored[i]);
    IL_TRY(il_problems_finish(&loading.problems, err));
    const il_models models = loading.project->models;
    for (size_t i = 0; i < models.count; i++)
        (i < restored ? il_link_model : repoint_model)(&loading, (il_model *)models.items[i]);
    loading.problems.warnings = base->warnings;
    return il_loading_finish(&loading, project, err);
}
