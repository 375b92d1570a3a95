#include "project/config.h"

#include <string.h>

#include "base/files.h"
#include "base/map.h"
#include "base/yaml.h"
#include "project/config_keys.h"
#include "project/config_reading.h"
#include "project/environments.h"
#include "project/secrets.h"
#include "project/vars.h"
#include <stdlib.h>

enum { DEFAULT_PARALLELISM = 4 };

il_status il_config_read_file(il_arena *arena, const il_config *config, const char *path,
                              char **text, size_t *length, il_error *err) {
    const char *draft = config->drafts ? il_map_get(config->drafts, path) : NULL;
    if (!draft)
        return il_file_read_text(arena, config->root, path, IL_MAX_FILE_BYTES, text, length, err);
    *length = strlen(draft);
    if (*length > IL_MAX_FILE_BYTES)
        return il_fail_at(err, IL_EDEFINITION, (il_location){.file = path},
                          "\"%s\" is larger than the limit of %d MiB", path,
                          IL_MAX_FILE_BYTES >> 20);
    *text = il_strndup(arena, draft, *length);
    return IL_OK;
}

static il_status parse_file(il_arena *arena, const il_config *place, il_value **file,
                            il_error *err) {
    const char *root = place->root;
    *file = il_null(arena);
    if (!il_path_exists(root, IL_CONFIG_FILE) &&
        !(place->drafts && il_map_get(place->drafts, IL_CONFIG_FILE))) {
        if (!il_path_exists(root, "interlace.yml")) return IL_OK;
        return il_fail_at(err, IL_EDEFINITION, (il_location){.file = "interlace.yml"},
                          "interlace.yml is not read; rename it to " IL_CONFIG_FILE);
    }
    char *text = NULL;
    size_t length = 0;
    IL_TRY(il_config_read_file(arena, place, IL_CONFIG_FILE, &text, &length, err));
    const char *prepared = il_interpolate_prepare(arena, text);
    return il_yaml_parse(arena, prepared, strlen(prepared), (il_location){IL_CONFIG_FILE, 1, 1},
                         file, err);
}

il_unset *il_unset_of(il_config_reading *in, const char *section, const char *name) {
    const char *label = il_format(in->problems.arena, "%s.%s", section, name);
    if (!il_map_get(&in->unset, label))
        il_map_put(&in->unset, label, IL_NEW(in->problems.arena, il_unset));
    return il_map_get(&in->unset, label);
}

void il_report_unset(il_config_reading *in, const il_unset *unset) {
    if (unset->message)
        il_hint(il_problem(&in->problems, unset->location, "%s", unset->message),
                "set it, or give a default as in ${NAME:-default}");
}

/* An engine, a variable or a connection may lack a value for as long as nothing uses it. */
static il_value *interpolate_file(il_config_reading *in, const il_value *raw) {
    if (raw->kind != IL_OBJECT) return (il_value *)raw;
    il_interpolator interpolator = il_interpolator_new(&in->problems, in->config);
    il_value *file = il_object(in->problems.arena);
    file->location = raw->location;
    for (size_t i = 0; i < il_size(raw); i++) {
        il_member member = raw->members.items[i];
        const il_value *section = member.value;
        bool by_entry =
            section->kind == IL_OBJECT &&
            (il_equal(member.key, "engines") || il_equal(member.key, "vars") ||
             il_equal(member.key, "connections") || il_equal(member.key, "environments"));
        il_unset needed = {0}, *unset = &needed;
        if (il_is_engine_key(member.key)) unset = il_unset_of(in, "engines", IL_DEFAULT_ENGINE);
        if (il_equal(member.key, "notify")) unset = il_unset_of(in, member.key, "");
        member.value =
            by_entry ? il_object(file->arena) : il_interpolate(&interpolator, section, unset);
        for (size_t j = 0; by_entry && j < il_size(section); j++) {
            il_member entry = section->members.items[j];
            entry.value =
                il_interpolate(&interpolator, entry.value, il_unset_of(in, member.key, entry.key));
            IL_PUSH(file->arena, member.value->members, entry);
        }
        il_report_unset(in, &needed);
        IL_PUSH(file->arena, file->members, member);
    }
    return file;
}

static il_value *section_with_unusable_marked(il_config_reading *in, const char *key) {
    il_value *section = il_get(in->file, key);
    for (size_t i = 0; i < il_size(section); i++) {
        const char *message = il_unset_of(in, key, section->members.items[i].key)->message;
        if (message) il_put_string(il_at(section, i), "unusable", message);
    }
    return section ? section : il_object(in->problems.arena);
}

static void check_connections(il_config_reading *in) {
    const il_value *connections = in->config->connections;
    for (size_t i = 0; i < il_size(connections); i++) {
        const il_value *keys = il_at(connections, i);
        const char *type = il_get_string(keys, "type");
        bool http = il_equal(type, "http");
        bool has_http_keys = il_get(keys, "base_url") || il_get(keys, "headers");
        if (!il_get(keys, http ? "base_url" : "dsn") ||
            (http ? !!il_get(keys, "dsn") : has_http_keys))
            il_problem(&in->problems, keys->location, "the %s connection \"%s\" takes %s", type,
                       connections->members.items[i].key,
                       http ? "\"base_url\", and \"headers\" if it needs them" : "just \"dsn\"");
    }
}

static const char *text_or(const il_value *file, const char *key, const char *fallback) {
    return il_get(file, key) ? il_get_string(file, key) : fallback;
}

static const char *tidy_folder(il_arena *arena, const char *path) {
    while (il_starts_with(path, "./") && path[2]) path += 2;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/') length--;
    return il_strndup(arena, path, length);
}

static const char *placed(const il_config_reading *in, const char *path) {
    return in->config->files_at ? il_path_join(in->problems.arena, in->config->files_at, path)
                                : path;
}

static il_strings folders(il_config_reading *in, const char *key, const char *fallback) {
    il_arena *arena = in->problems.arena;
    il_strings paths = il_get_strings(arena, in->file, key);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i] = placed(in, tidy_folder(arena, paths.items[i]));
        if (!il_path_exists(in->config->root, path) && !il_equal(path, placed(in, fallback)))
            il_problem(&in->problems, il_at(il_get(in->file, key), i)->location,
                       "the folder \"%s\" in \"%s\" does not exist", path, key);
    }
    if (!il_get(in->file, key)) IL_PUSH(arena, paths, placed(in, fallback));
    return paths;
}

static int by_depth(const void *left, const void *right) {
    return strcmp(((const il_member *)left)->key, ((const il_member *)right)->key);
}

static const il_value *read_defaults(il_config_reading *in) {
    static const char *const personal[] = {"name", "renamed_from", "carries_from",
                                           "renamed_columns"};
    il_value *defaults = il_get(in->file, "defaults");
    for (size_t i = 0; i < il_size(defaults); i++) {
        il_member *folder = &defaults->members.items[i];
        folder->key = placed(in, tidy_folder(in->problems.arena, folder->key));
        for (size_t j = 0; j < IL_COUNT(personal); j++)
            if (il_get(folder->value, personal[j]))
                il_problem(&in->problems, il_get_location(folder->value, personal[j]),
                           "\"%s\" belongs to one model, and cannot be a default", personal[j]);
    }
    if (il_size(defaults))
        qsort(defaults->members.items, il_size(defaults), sizeof(il_member), by_depth);
    return defaults;
}

static const il_value *read_sources(il_config_reading *in) {
    il_value *sources = il_get(in->file, "sources");
    if (!sources) sources = il_object(in->problems.arena);
    const il_value *inputs = il_get(in->file, "inputs");
    for (size_t i = 0; i < il_size(inputs); i++)
        IL_PUSH(in->problems.arena, sources->members, inputs->members.items[i]);
    return sources;
}

static void read_settings(il_config_reading *in, il_strings var_overrides) {
    il_config *config = in->config;
    const il_value *file = in->file;
    config->name = text_or(
        file, "name", il_path_name(il_path_resolve(in->problems.arena, config->root, IL_HERE)));
    config->external = il_get_strings(in->problems.arena, file, "external");
    config->model_paths = folders(in, "model_paths", "models");
    config->macro_paths = folders(in, "macro_paths", "macros");
    config->defaults = read_defaults(in);
    config->sources = read_sources(in);
    config->streams = il_get(file, "streams");
    config->receivers = il_get(file, "notify");
    config->captures = il_get(file, "cdc");
    config->keeps_going = il_get_bool(file, "keep_going");
    config->environments = il_get(file, "environments");
    config->parallelism = (int)il_get_int(file, "parallelism", DEFAULT_PARALLELISM);
    config->state_path = text_or(file, "state_path", ".interlace/state.db");
    config->stream_path = text_or(file, "stream_path", ".interlace/streams.db");
    config->state_url = il_get_string(file, "state_url");
    config->infer_python_dependencies = il_get_bool(file, "infer_python_dependencies");
    config->track_python_helpers = il_get_bool(file, "track_python_helpers");
    const il_choice *state_type = il_type_of_address(config->state_url);
    if (config->state_url && (!state_type || state_type->value != IL_ENGINE_NUMBER_postgres))
        il_problem(&in->problems, il_get_location(file, "state_url"),
                   "\"state_url\" takes a postgresql:// address");
    config->connections = section_with_unusable_marked(in, "connections");
    check_connections(in);
    il_value *vars = section_with_unusable_marked(in, "vars");
    il_vars_settle(&in->problems, vars, var_overrides);
    il_secrets_note_vars(in->problems.arena, config, vars);
    config->vars = vars;
}

static il_status load(il_arena *arena, const il_host *host, const char *files_at,
                      const char *environment, il_strings var_overrides, il_config **config,
                      il_error *err) {
    il_value *raw = NULL;
    const il_config place = {files_at ? il_path_join(arena, host->root, files_at) : host->root,
                             .drafts = host->drafts};
    IL_TRY(parse_file(arena, &place, &raw, err));
    environment = il_strdup(arena, environment ? environment : IL_PRODUCTION);
    il_environment_overlay(raw, environment);
    il_config_reading in = {{.arena = arena}, IL_NEW(arena, il_config), .unset = il_map_new(arena)};
    in.config->root = host->root;
    in.config->drafts = host->drafts;
    in.config->files_at = files_at;
    in.config->environment = environment;
    in.config->variables = il_object(arena);
    const il_value *filled = interpolate_file(&in, raw);
    il_secrets_note_file(arena, in.config, filled);
    if (!in.problems.count)
        in.file = il_validate(&in.problems, &il_config_file, IL_CONFIG_FILE, filled);
    if (!in.problems.count) {
        read_settings(&in, var_overrides);
        il_read_engines(&in);
    }
    il_status status = il_problems_finish(&in.problems, err);
    if (status == IL_OK) *config = in.config;
    for (il_error *each = err; status != IL_OK && each; each = each->next)
        each->message = il_redact(each->arena, in.config, each->message);
    return status;
}

il_status il_config_load(il_arena *arena, const char *root, const char *environment,
                         il_strings var_overrides, il_config **config, il_error *err) {
    return load(arena, &(il_host){root}, NULL, environment, var_overrides, config, err);
}

il_status il_config_load_hosted(il_arena *arena, const il_host *host, const char *environment,
                                il_strings var_overrides, il_config **config, il_error *err) {
    return load(arena, host, NULL, environment, var_overrides, config, err);
}

il_status il_config_load_revision(il_arena *arena, const il_config *current, const char *files_at,
                                  il_strings var_overrides, il_config **config, il_error *err) {
    IL_TRY(load(arena, &(il_host){current->root}, files_at, current->environment, var_overrides,
                config, err));
    il_config *revision = *config;
    const il_engine_config *usual = il_config_engine(current, revision->default_engine->name);
    revision->default_engine = usual ? usual : current->default_engine;
    revision->engines = current->engines;
    revision->state_path = current->state_path;
    revision->state_url = current->state_url;
    revision->stream_path = current->stream_path;
    return IL_OK;
}
