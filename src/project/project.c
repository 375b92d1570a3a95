#include "project/project.h"

#include <string.h>

#include "base/thread.h"
#include "project/discover.h"
#include "project/keys.h"
#include "project/python.h"
#include "project/schedule.h"
#include "project/seed.h"
#include "project/unattended.h"

il_loading il_loading_new(il_arena *arena, const il_config *config) {
    il_project *project = IL_NEW(arena, il_project);
    *project = (il_project){.config = config, .models_by_name = il_map_new(arena)};
    return (il_loading){arena,
                        {.arena = arena},
                        config,
                        project,
                        .streams = il_map_new(arena),
                        .models_by_parameter = il_map_new(arena)};
}

il_status il_loading_finish(il_loading *loading, il_project **project, il_error *err) {
    il_link_deliveries(loading);
    il_order_models(loading);
    IL_TRY(il_problems_finish(&loading->problems, err));
    il_inherit_descriptions(loading);
    il_digest_models(loading);
    loading->project->warnings = loading->problems.warnings;
    *project = loading->project;
    return IL_OK;
}

typedef struct reading {
    const il_config *config;
    il_found_files files;
    char **texts;
} reading;

/* A file with a fault is left for il_read_sql_model to report. */
static void try_reading(void *context, size_t index, il_arena *arena) {
    const reading *self = context;
    const il_found_file *file = &self->files.items[index];
    char *text = NULL;
    size_t length = 0;
    il_error ignored = {0};
    if (il_equal_nocase(file->extension, "sql") &&
        il_config_read_file(arena, self->config, file->path, &text, &length, &ignored) == IL_OK)
        self->texts[index] = text;
    il_error_clear(&ignored);
}

static void read_file(il_loading *loading, const il_found_file *file, const char *text) {
    il_definition *definition = IL_NEW(loading->arena, il_definition);
    char *name =
        il_strndup(loading->arena, file->inside, (size_t)(file->extension - 1 - file->inside));
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/')) *slash = '.';
    const bool is_seed = il_equal_nocase(file->extension, "csv");
    *definition =
        (il_definition){name, {file->path, 1}, is_seed ? IL_LANGUAGE_SEED : IL_LANGUAGE_SQL};
    definition->source = text;
    const size_t problems_before = loading->problems.count;
    loading->problems.fallback = definition->location;
    if (!is_seed) il_read_sql_model(loading, definition);
    il_read_sidecar(loading, definition);
    il_complete_keys(loading, definition);
    if (is_seed && loading->problems.count == problems_before) il_read_seed(loading, definition);
    definition->faulty = loading->problems.count > problems_before;
    IL_PUSH(loading->arena, loading->definitions, definition);
}

static bool is_yaml(const il_found_file *file) {
    return il_equal_nocase(file->extension, "yaml") || il_equal_nocase(file->extension, "yml");
}

static const char *stem_of(il_arena *arena, const il_found_file *file) {
    return il_strndup(arena, file->path, (size_t)(file->extension - 1 - file->path));
}

/* Of orders.yaml and orders.yml, the first is the model's. */
static void note_sidecars(il_loading *loading, il_found_files files) {
    IL_VEC(il_sidecar *) found = {0};
    loading->sidecars = il_map_new_exact(loading->arena);
    for (const il_found_file *file = files.items; file < files.items + files.count; file++) {
        if (!is_yaml(file)) continue;
        const char *stem = stem_of(loading->arena, file);
        if (il_map_get(&loading->sidecars, stem)) {
            il_warn_of_stray_yaml(loading, file->path);
            continue;
        }
        il_sidecar *sidecar = IL_NEW(loading->arena, il_sidecar);
        sidecar->path = file->path;
        il_map_put(&loading->sidecars, stem, sidecar);
        IL_PUSH(loading->arena, found, sidecar);
    }
    il_read_sidecars_ahead(loading, found.items, found.count);
}

/* False if some models are unknown, so that linking would report faults that are none. */
static bool read_definitions(il_loading *loading, const il_host *host) {
    const il_found_files files =
        il_discover(&loading->problems, loading->config, loading->config->model_paths,
                    (const char *const[]){"sql", "csv", "py", "yaml", "yml", NULL});
    il_check_default_folders(loading, files);
    note_sidecars(loading, files);
    reading ahead = {loading->config, files, IL_NEW_ARRAY(loading->arena, char *, files.count)};
    il_in_shares(loading->arena, files.count, try_reading, &ahead);
    il_strings python_files = {0};
    for (size_t i = 0; i < files.count; i++) {
        const il_found_file *file = &files.items[i];
        if (is_yaml(file)) continue;
        if (!il_equal_nocase(file->extension, "py"))
            read_file(loading, file, ahead.texts[i]);
        else if (*file->inside != '_' && !strstr(file->inside, "/_"))
            IL_PUSH(loading->arena, python_files, file->path);
    }
    for (const il_found_file *file = files.items; file < files.items + files.count; file++) {
        const il_sidecar *unread =
            is_yaml(file) ? il_map_get(&loading->sidecars, stem_of(loading->arena, file)) : NULL;
        if (unread && unread->path == file->path) il_warn_of_stray_yaml(loading, file->path);
    }
    il_read_sources(loading);
    if (python_files.count && !il_read_python(loading, host, python_files)) return false;
    if (loading->definitions.count <= IL_MAX_MODELS) return true;
    loading->problems.fallback = (il_location){0};
    il_problem(&loading->problems, (il_location){0}, "the project has more than the limit of %s",
               il_counted(loading->arena, IL_MAX_MODELS, "model"));
    return false;
}

static void note_fault(const il_loading *loading, const il_definition *definition,
                       size_t problems_before) {
    ((il_definition *)definition)->faulty |= loading->problems.count > problems_before;
}

static bool read_and_link(il_loading *loading, const il_host *host) {
    const il_value *streams = loading->config->streams;
    for (size_t i = 0; i < il_size(streams); i++) {
        const il_member *stream = &streams->members.items[i];
        il_add_stream(loading, stream->key, stream->value, stream->value->location);
    }
    loading->problems.fallback = (il_location){0};
    il_read_macros(loading);
    if (!read_definitions(loading, host)) return false;
    for (size_t i = 0; i < loading->definitions.count; i++) {
        const size_t before = loading->problems.count;
        il_add_model(loading, loading->definitions.items[i]);
        if (loading->imports) note_fault(loading, loading->definitions.items[i], before);
    }
    il_parse_models(loading);
    const il_models models = loading->project->models;
    for (size_t i = 0; i < models.count; i++) {
        const size_t before = loading->problems.count;
        il_link_model(loading, (il_model *)models.items[i]);
        note_fault(loading, models.items[i]->definition, before);
    }
    il_check_claims(loading);
    return true;
}

il_status il_project_load(il_arena *arena, const il_config *config, const il_host *host,
                          il_project **project, il_error *err) {
    il_loading loading = il_loading_new(arena, config);
    if (!read_and_link(&loading, host)) return il_problems_finish(&loading.problems, err);
    if (!loading.problems.count) il_refuse_unused_overrides(&loading);
    IL_TRY(il_loading_finish(&loading, project, err));
    il_check_schedules(&loading.problems, *project);
    il_check_captures(&loading.problems, *project);
    return il_problems_finish(&loading.problems, err);
}

bool il_project_has_python(const il_config *config) {
    il_problems problems = {.arena = il_arena_new()};
    il_error ignored = {0};
    const bool found =
        il_discover(&problems, config, config->model_paths, (const char *const[]){"py", NULL})
            .count;
    il_problems_finish(&problems, &ignored);
    il_error_clear(&ignored);
    il_arena_free(problems.arena);
    return found;
}

il_sketch il_project_sketch(il_arena *arena, const il_config *config, const il_host *host,
                            il_imports *imports) {
    il_loading *loading = IL_NEW(arena, il_loading);
    *loading = il_loading_new(arena, config);
    loading->imports = imports;
    loading->problems.shows_many = true;
    read_and_link(loading, host);
    il_link_deliveries(loading);
    il_order_models(loading);
    if (!loading->problems.count) il_check_schedules(&loading->problems, loading->project);
    il_check_captures(&loading->problems, loading->project);
    loading->project->warnings = loading->problems.warnings;
    il_sketch sketch = {loading->project, &loading->macros};
    il_problems_finish(&loading->problems, &sketch.errors);
    return sketch;
}
