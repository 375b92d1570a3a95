/* The keys that a model has from its folders. */
#include <string.h>

#include "base/files.h"
#include "base/suggest.h"
#include "project/loading.h"
#include "project/model_keys.h"

#define ONE_OF(key, ...) il_is_one_of(key, (const char *const[]){__VA_ARGS__, NULL})

static bool says(const il_value *keys, const char *key, const char *choice) {
    return il_equal(il_get_string(keys, key), choice);
}

/* A folder speaks for most of its models. Where one is of another kind, or says what it is itself,
 * the keys that do not fit it pass it by. */
static bool fits(const char *key, il_language language, const il_value *nearer) {
    if (language != IL_LANGUAGE_SQL && ONE_OF(key, "materialise", "dialect")) return false;
    if (il_equal(key, "csv")) return language == IL_LANGUAGE_SEED;
    if (il_equal(key, "cursor")) return language == IL_LANGUAGE_PYTHON;
    const bool has_no_table = says(nearer, "materialise", "view") ||
                              says(nearer, "materialise", "ephemeral") ||
                              says(nearer, "materialise", "file");
    if (ONE_OF(key, "strategy", "key", "indexes", "constraints")) return !has_no_table;
    if (ONE_OF(key, "time_column", "interval", "backfill", "lookback", "late_data", "batch"))
        return !has_no_table &&
               (!il_get(nearer, "strategy") || says(nearer, "strategy", "incremental_by_time") ||
                (il_equal(key, "time_column") && says(nearer, "strategy", "scd")));
    if (il_equal(key, "grants"))
        return !il_get(nearer, "materialise") || says(nearer, "materialise", "virtual") ||
               says(nearer, "materialise", "view");
    return true;
}

static bool lacks_table(const il_value *materialise) {
    return !ONE_OF(il_text(materialise), "virtual", "table");
}

static void lay_under(il_value *keys, il_language language, const il_value *folder) {
    const il_value nearer = *keys; /* its members so far */
    for (size_t i = 0; i < il_size(folder); i++) {
        const il_member *member = &folder->members.items[i];
        const il_value *own = il_get(&nearer, member->key);
        const bool adds_up = ONE_OF(member->key, "tags", "checks");
        if ((own && !adds_up) || !fits(member->key, language, &nearer) ||
            (il_equal(member->key, "schema") && member->value->text) ||
            (il_equal(member->key, "materialise") && il_get(&nearer, "strategy") &&
             lacks_table(member->value)))
            continue;
        il_value *value = il_value_copy_placed(keys->arena, member->value);
        for (size_t j = 0; j < il_size(own); j++)
            if (!il_text(il_at(own, j)) ||
                !il_strings_have(il_get_strings(keys->arena, folder, member->key),
                                 il_text(il_at(own, j))))
                il_add(value, il_at(own, j));
        il_replace(keys, member->key, value);
    }
}

/* The definition's own keys, less a `schema` that is a name. */
static il_value *own_keys(il_loading *loading, const il_definition *definition,
                          const char **schema) {
    il_value *keys = il_object(loading->arena);
    keys->location = definition->keys ? definition->keys->location : definition->location;
    for (size_t i = 0; i < il_size(definition->keys); i++) {
        const il_member *member = &definition->keys->members.items[i];
        if (il_equal(member->key, "schema") && member->value->text)
            *schema = member->value->text;
        else
            IL_PUSH(loading->arena, keys->members, *member);
    }
    return keys;
}

static bool holds(const char *folder, const char *path) {
    return path && il_starts_with(path, folder) && path[strlen(folder)] == '/';
}

static void hint_folder(il_loading *loading, const char *typed, il_found_files files,
                        il_error *err) {
    il_suggestion nearest = {.typed = typed};
    const char *tried = NULL;
    for (size_t i = 0; i < files.count; i++) {
        const char *path = files.items[i].path;
        for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
            const size_t length = (size_t)(slash - path);
            if (tried && strncmp(tried, path, length + 1) == 0) continue;
            const char *folder = il_strndup(loading->arena, path, length);
            il_suggest(&nearest, folder);
            if (il_ends_with(folder, il_format(loading->arena, "/%s", typed)))
                nearest = (il_suggestion){typed, folder};
        }
        tried = path;
    }
    il_hint(err, "name a folder from the project's root, such as models/staging");
    il_hint_suggestion(err, &nearest);
}

void il_check_default_folders(il_loading *loading, il_found_files files) {
    const il_config *config = loading->config;
    for (size_t i = 0; i < il_size(config->defaults); i++) {
        const il_member *folder = &config->defaults->members.items[i];
        bool is_known = false;
        for (size_t j = 0; j < config->model_paths.count; j++) {
            const char *top = config->model_paths.items[j];
            is_known |=
                il_equal(top, folder->key) || holds(folder->key, top) ||
                (holds(top, folder->key) &&
                 il_path_exists(config->root, il_format(loading->arena, "%s/", folder->key)));
        }
        if (!is_known)
            hint_folder(loading, folder->key, files,
                        il_problem(&loading->problems, folder->location,
                                   "\"%s\" is no folder of models", folder->key));
    }
}

void il_complete_keys(il_loading *loading, il_definition *definition) {
    const il_value *defaults = loading->config->defaults;
    const char *given = il_get_string(definition->keys, "name"), *schema = NULL;
    if (given) definition->name = given;
    if (!definition->keys && !il_size(defaults)) return;
    il_value *keys = own_keys(loading, definition, &schema);
    const bool is_placed =
        (given ||
         il_ends_with(definition->location.file ? definition->location.file : ".py", ".py")) &&
        strchr(definition->name, '.');
    if (schema && is_placed)
        il_hint(il_problem(&loading->problems, il_get_location(definition->keys, "schema"),
                           "the name \"%s\" has a schema already", definition->name),
                "give the schema in one place");
    for (size_t i = il_size(defaults); i--;) {
        const il_member *folder = &defaults->members.items[i];
        if (!holds(folder->key, definition->location.file)) continue;
        if (!schema) schema = il_get_string(folder->value, "schema");
        lay_under(keys, definition->language, folder->value);
    }
    const char *dot = strrchr(definition->name, '.');
    if (schema && !is_placed)
        definition->name =
            il_format(loading->arena, "%s.%s", schema, dot ? dot + 1 : definition->name);
    definition->keys = keys;
    il_unfold_columns(loading, definition);
}
