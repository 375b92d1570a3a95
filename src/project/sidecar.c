/* A model's keys in a YAML file of the same name. */
#include <string.h>

#include "base/suggest.h"
#include "base/thread.h"
#include "base/yaml.h"
#include "project/loading.h"
#include "project/model_keys.h"

static bool is_dbts(const il_value *file) {
    static const char *const sections[] = {"models",    "sources", "seeds",           "snapshots",
                                           "exposures", "metrics", "semantic_models", "unit_tests"};
    for (size_t i = 0; i < IL_COUNT(sections); i++)
        if (il_get(file, sections[i]) && il_get(file, sections[i])->kind == IL_LIST) return true;
    return false;
}

/* A mistyped key is an error, but a file that is about something else is only in the way. */
static bool is_meant_as_keys(const il_value *file) {
    for (size_t i = 0; file->kind == IL_OBJECT && i < il_size(file); i++) {
        il_suggestion nearest = {.typed = file->members.items[i].key};
        if (il_key_find(il_model_header.keys, nearest.typed)) return true;
        for (const il_key *key = il_model_header.keys; key->name; key++)
            il_suggest(&nearest, key->name);
        if (nearest.best) return true;
    }
    return file->kind == IL_NULL || (file->kind == IL_OBJECT && !il_size(file));
}

static il_status parse(il_arena *arena, const il_config *config, const char *path, il_value **file,
                       il_error *err) {
    char *text = NULL;
    size_t length = 0;
    IL_TRY(il_config_read_file(arena, config, path, &text, &length, err));
    return il_yaml_parse(arena, text, length, (il_location){path, 1, 1}, file, err);
}

typedef struct reading {
    const il_config *config;
    il_sidecar **sidecars;
} reading;

/* A file with a fault is left for il_read_sidecar to report. */
static void try_reading(void *context, size_t index, il_arena *arena) {
    const reading *self = context;
    il_sidecar *sidecar = self->sidecars[index];
    il_value *file = NULL;
    il_error ignored = {0};
    il_problems problems = {.arena = il_arena_new()};
    const bool has_keys =
        parse(problems.arena, self->config, sidecar->path, &file, &ignored) == IL_OK &&
        !is_dbts(file) && is_meant_as_keys(file);
    if (has_keys) file = il_validate(&problems, &il_model_header, sidecar->path, file);
    if (has_keys && file && !problems.count && !problems.warnings.count) {
        sidecar->descriptions =
            il_value_copy_placed(arena, il_take_descriptions(problems.arena, file));
        sidecar->keys = il_value_copy_placed(arena, file);
    }
    il_problems_finish(&problems, &ignored);
    il_error_clear(&ignored);
    il_arena_free(problems.arena);
}

void il_read_sidecars_ahead(il_loading *loading, il_sidecar **sidecars, size_t count) {
    il_in_shares(loading->arena, count, try_reading, &(reading){loading->config, sidecars});
}

static void warn_unread(il_loading *loading, const char *path, const il_value *file) {
    const bool of_dbt = is_dbts(file);
    il_problem_warn(&loading->problems, (il_location){path},
                    of_dbt ? "move its tests and descriptions into a file of each model's own, "
                             "such as orders.yaml beside orders.sql, and remove it"
                           : "YAML here holds the keys of the .sql or .csv file of the same name; "
                             "for anything else, start its name with _",
                    of_dbt ? "this is a dbt file, and none of it is read"
                           : "this file is not read");
}

void il_warn_of_stray_yaml(il_loading *loading, const char *path) {
    il_value *file = NULL;
    il_error ignored = {0};
    const bool parsed = parse(loading->arena, loading->config, path, &file, &ignored) == IL_OK;
    il_error_clear(&ignored);
    if (strrchr(path, '/')[1] != '_' || (parsed && is_dbts(file)))
        warn_unread(loading, path, parsed ? file : NULL);
}

static void add_keys(il_loading *loading, il_definition *definition, il_value *keys) {
    for (size_t i = 0; i < il_size(definition->keys); i++) {
        const il_member *own = &definition->keys->members.items[i];
        if (il_get(keys, own->key))
            il_hint(il_problem(&loading->problems, il_get_location(keys, own->key),
                               "\"%s\" is also in the header of %s", own->key,
                               definition->location.file),
                    "keep it in one place");
        else
            il_put(keys, own->key, own->value);
    }
    definition->keys = keys;
}

void il_read_sidecar(il_loading *loading, il_definition *definition) {
    if (!loading->sidecars.count) return;
    const char *own = definition->location.file;
    const char *stem = il_strndup(loading->arena, own, (size_t)(strrchr(own, '.') - own));
    const il_sidecar *sidecar = il_map_get(&loading->sidecars, stem);
    if (!sidecar) return;
    const char *path = sidecar->path;
    il_map_put(&loading->sidecars, stem, NULL);
    il_value *file = NULL;
    il_error err = {0};
    if (sidecar->keys) {
        add_keys(loading, definition, sidecar->keys);
        definition->descriptions = sidecar->descriptions;
    } else if (parse(loading->arena, loading->config, path, &file, &err) != IL_OK) {
        il_problem_take(&loading->problems, (il_location){path, 1, 1}, &err);
    } else if (is_dbts(file) ||
               (definition->language != IL_LANGUAGE_SEED && !is_meant_as_keys(file))) {
        warn_unread(loading, path, file);
    } else {
        il_value *keys = il_validate(&loading->problems, &il_model_header, path, file);
        if (keys) add_keys(loading, definition, keys);
    }
}
