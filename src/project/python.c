#include "project/python.h"

#include <string.h>
#include <sys/stat.h>

#include "base/json.h"
#include "base/suggest.h"
#include "base/system.h"
#include "project/model_keys.h"

static il_location place_of(const il_value *entry) {
    return (il_location){il_get_string(entry, "file"), (int)il_get_int(entry, "line", 0)};
}

static const char *name_of(const il_value *entry, const char *key) {
    const char *name = il_get_string(entry, key);
    return name ? name : "";
}

static const char *helper_lines(il_arena *arena, const il_value *helpers) {
    il_buf lines = il_buf_new(arena);
    for (size_t i = 0; i < il_size(helpers); i++)
        il_buf_printf(&lines, "%s %s\n", name_of(il_at(helpers, i), "digest"),
                      name_of(il_at(helpers, i), "label"));
    return lines.text;
}

static void add_definition(il_loading *loading, const il_value *entry) {
    il_problems *problems = &loading->problems;
    const size_t problems_before = problems->count;
    problems->fallback = place_of(entry);
    il_definition *definition = IL_NEW(loading->arena, il_definition);
    *definition = (il_definition){
        .name = name_of(entry, "name"),
        .location = place_of(entry),
        .keys = il_validate(problems, &il_model_header, "model", il_get(entry, "config")),
        .function = il_get_string(entry, "function"),
    };
    if (definition->function) {
        definition->language = IL_LANGUAGE_PYTHON;
        definition->source = il_get_string(entry, "source");
        definition->digest = il_get_string(entry, "source_digest");
        definition->parameters = il_get_strings(loading->arena, entry, "parameters");
        definition->helpers = helper_lines(loading->arena, il_get(entry, "helpers"));
        definition->reads_outside = il_get_bool(entry, "reads_outside");
    } else {
        definition->source = definition->query = name_of(entry, "sql");
        definition->query_start = definition->location;
    }
    il_complete_keys(loading, definition);
    definition->faulty = problems->count > problems_before;
    IL_PUSH(loading->arena, loading->definitions, definition);
}

static void add_checks(il_loading *loading, const il_value *checks) {
    il_map by_name = il_map_new(loading->arena);
    for (size_t i = 0; il_size(checks) && i < loading->definitions.count; i++) {
        const il_definition *definition = loading->definitions.items[i];
        il_map_put(&by_name, il_canonical_name(definition->name), definition);
    }
    for (size_t i = 0; i < il_size(checks); i++) {
        const il_value *check = il_at(checks, i);
        il_suggestion nearest = {.typed = name_of(check, "model")};
        il_definition *definition = il_map_get(&by_name, il_canonical_name(nearest.typed));
        if (definition) {
            IL_PUSH(loading->arena, definition->python_checks, check);
            continue;
        }
        il_error *err = il_problem(&loading->problems, place_of(check),
                                   "check \"%s\" is on unknown model \"%s\"",
                                   name_of(check, "name"), nearest.typed);
        for (size_t j = 0; j < loading->definitions.count && !il_problems_full(&loading->problems);
             j++)
            il_suggest(&nearest, loading->definitions.items[j]->name);
        il_hint_suggestion(err, &nearest);
    }
}

/* Helpers count too, and need not be among the files that are imported. */
static const char *import_key(il_loading *loading, const il_value *request) {
    il_problems ignored = {.arena = loading->arena};
    const il_found_files files = il_discover(
        &ignored, loading->config, loading->config->model_paths, (const char *const[]){"py", NULL});
    il_error_clear(&ignored.shown);
    il_buf key = il_buf_new(loading->arena);
    il_json_write(&key, request, false);
    for (size_t i = 0; i < files.count; i++) {
        struct stat facts = {0};
        (void)stat(il_path_join(loading->arena, loading->config->root, files.items[i].path),
                   &facts);
        const struct timespec modified = il_stat_modified(&facts);
        il_buf_printf(&key, " %lld %lld.%ld", (long long)facts.st_size, (long long)modified.tv_sec,
                      modified.tv_nsec);
    }
    return key.text;
}

/* While a file cannot be imported, the definitions are the last that could. */
static il_value *recall(il_loading *loading, const il_host *host, const il_value *request,
                        il_error *err) {
    il_imports *kept = loading->imports;
    const char *key = import_key(loading, request);
    if (!il_equal(key, kept->key)) {
        il_imports fresh = {il_arena_new()};
        fresh.key = il_strdup(fresh.arena, key);
        if (il_host_call(host, fresh.arena, "load", request, NULL, &fresh.reply, err) != IL_OK) {
            fresh.failure = il_error_to_value(fresh.arena, err);
            fresh.reply = kept->reply ? il_value_copy(fresh.arena, kept->reply) : NULL;
        }
        il_arena_free(kept->arena);
        *kept = fresh;
    } else if (kept->failure) {
        il_error_from_value(err, kept->failure, IL_EDEFINITION);
    }
    return kept->reply ? il_value_copy(loading->arena, kept->reply) : NULL;
}

bool il_read_python(il_loading *loading, const il_host *host, il_strings files) {
    il_arena *arena = loading->arena;
    il_value *request = il_object(arena), *reply = NULL;
    il_put(request, "files", il_string_list(arena, files));
    il_put(request, "model_paths", il_string_list(arena, loading->config->model_paths));
    il_put_string(request, "files_at", loading->config->files_at);
    il_put(request, "connections", (il_value *)loading->config->connections);
    il_put(request, "vars", (il_value *)loading->config->vars);
    il_put_string(request, "environment", il_lower(arena, loading->config->environment));
    il_error err = {0};
    if (loading->imports)
        reply = recall(loading, host, request, &err);
    else
        il_host_call(host, arena, "load", request, NULL, &reply, &err);
    if (err.status) {
        il_problem_take(&loading->problems, (il_location){.file = files.items[0]}, &err);
        if (!loading->imports) return false;
    }
    const il_value *models = il_get(reply, "models"), *streams = il_get(reply, "streams");
    for (size_t i = 0; i < il_size(models); i++) add_definition(loading, il_at(models, i));
    for (size_t i = 0; i < il_size(streams); i++) {
        const il_value *stream = il_at(streams, i);
        il_add_stream(loading, name_of(stream, "name"), il_get(stream, "config"), place_of(stream));
    }
    add_checks(loading, il_get(reply, "checks"));
    const il_strings named = il_get_strings(arena, reply, "vars_named");
    for (size_t i = 0; i < named.count; i++) il_map_put(&loading->used_vars, named.items[i], reply);
    return true;
}

/* The models that a parameter's name could stand for. */
typedef struct candidates {
    const il_model *first, *second;
} candidates;

static const char *parameter_for(il_arena *arena, const char *name) {
    char *parameter = il_strdup(arena, name);
    for (char *dot = strchr(parameter, '.'); dot; dot = strchr(dot, '.')) *dot = '_';
    return parameter;
}

static void offer(il_map *by_parameter, const char *name, const il_model *model) {
    if (!model) return; /* a stream */
    const char *parameter = parameter_for(by_parameter->arena, name);
    candidates *found = il_map_get(by_parameter, parameter);
    if (!found)
        il_map_put(by_parameter, parameter, found = IL_NEW(by_parameter->arena, candidates));
    if (!found->first) found->first = model;
    if (found->first != model) found->second = model;
}

static const candidates *among_all_models(il_loading *loading, const char *parameter) {
    const il_models models = loading->project->models;
    if (!loading->models_by_parameter.count)
        for (size_t i = 0; i < models.count; i++)
            offer(&loading->models_by_parameter, models.items[i]->name, models.items[i]);
    return il_map_get(&loading->models_by_parameter, parameter);
}

static void refuse_parameter(il_loading *loading, const il_model *model, const char *name) {
    il_error *err = il_problem(&loading->problems, model->location,
                               "parameter \"%s\" of model \"%s\" is not a declared dependency",
                               name, model->name);
    il_hint(err, "a parameter is a model in depends_on (dots as underscores), cursor or this");
    il_suggestion nearest = {.typed = name};
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        const char *parameter = parameter_for(loading->arena, upstream->name);
        il_suggest(&nearest, parameter);
        if (il_equal_nocase(upstream->table, name)) nearest = (il_suggestion){name, parameter};
    }
    il_hint_suggestion(err, &nearest);
    if (model->streams.count && il_starts_with(name, "streams_"))
        il_hint(err,
                "a stream's rows are not passed in; read them in a SQL model, and depend on that");
    const candidates *named = among_all_models(loading, name);
    if (named && named->first == model)
        il_hint(err, "the parameter \"this\" gives a model its own previous rows");
    else if (named)
        il_hint(
            err,
            "add depends_on=[\"%s\"], or set infer_python_dependencies: true in " IL_CONFIG_FILE,
            named->first->name);
}

static void link_parameter(il_loading *loading, il_model *model, const il_map *declared,
                           const char *name) {
    const candidates *found = il_map_get(declared, name);
    const bool inferred = !found && loading->config->infer_python_dependencies;
    if (inferred) found = among_all_models(loading, name);
    if (!found) {
        refuse_parameter(loading, model, name);
    } else if (found->second) {
        il_hint(il_problem(&loading->problems, model->location,
                           "parameter \"%s\" of model \"%s\" could be \"%s\" or \"%s\"", name,
                           model->name, found->first->name, found->second->name),
                "rename one of the two, or read it through a SQL model of another name");
    } else {
        if (inferred) IL_PUSH(loading->arena, model->upstreams, found->first);
        IL_PUSH(loading->arena, model->python.parameters, {name, found->first});
    }
}

void il_link_parameters(il_loading *loading, il_model *model) {
    il_python_model *python = &model->python;
    il_map declared = il_map_new(loading->arena);
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_model *upstream = model->upstreams.items[i];
        offer(&declared, upstream->name, upstream);
    }
    const il_strings written =
        il_get_strings(loading->arena, model->definition->keys, "depends_on");
    for (size_t i = 0; i < written.count; i++)
        offer(&declared, written.items[i], il_project_model(loading->project, written.items[i]));
    for (size_t i = 0; i < model->definition->parameters.count; i++) {
        const char *name = model->definition->parameters.items[i];
        if (il_equal(name, "cursor"))
            python->takes_cursor = true;
        else if (il_equal(name, "this"))
            python->takes_this = true;
        else
            link_parameter(loading, model, &declared, name);
    }
    if (python->takes_cursor && !model->cursor)
        il_hint(il_problem(&loading->problems, model->location,
                           "model \"%s\" takes \"cursor\", but names no cursor column",
                           model->name),
                "add cursor=\"<column>\" to @model");
    if (model->cursor && !python->takes_cursor)
        il_problem_warn(&loading->problems, model->location, "add a parameter named cursor",
                        "model \"%s\" has a cursor column, but its function does not take it",
                        model->name);
    if (python->takes_cursor && !python->takes_this && !il_get(model->definition->keys, "strategy"))
        il_problem_warn(
            &loading->problems, model->location,
            "add strategy=\"merge\" and a key, or take \"this\" and return its rows too",
            "model \"%s\" fetches only the rows past its cursor, and each run replaces "
            "the table with those",
            model->name);
    model->unobservable =
        python->takes_cursor || !python->parameters.count || model->definition->reads_outside;
}
