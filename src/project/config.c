#include "project/config.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/suggest.h"
#include "base/yaml.h"
#include "project/config_keys.h"
#include "project/interpolate.h"
#include "project/secrets.h"
#include "project/vars.h"

#define DEFAULT_ENGINE "default"

enum { DEFAULT_PARALLELISM = 4 };

static const char *const engine_keys[] = {"database", "alias",  "data_path", "metadata_schema",
                                          "secrets",  "attach", "settings"};

typedef struct reading {
    il_problems problems;
    il_config *config;
    il_value *file; /* validated */
    il_map unset;   /* from "<section>.<name>" to the il_unset that makes that entry unusable */
} reading;

const il_engine_config *il_config_engine(const il_config *config, const char *name) {
    for (size_t i = 0; i < config->engines.count; i++)
        if (il_equal_nocase(config->engines.items[i]->name, name)) return config->engines.items[i];
    return NULL;
}

void il_unknown_engine(il_problems *problems, const il_config *config, const char *name,
                       il_location location) {
    il_suggestion nearest = {.typed = name};
    for (size_t i = 0; i < config->engines.count; i++)
        il_suggest(&nearest, config->engines.items[i]->name);
    il_error *err = il_problem(problems, location, "unknown engine \"%s\"", name);
    il_hint(err, "declare it under \"engines\" in " IL_CONFIG_FILE);
    il_hint_suggestion(err, &nearest);
}

bool il_engine_attaches(const il_engine_config *engine, const char *alias) {
    for (size_t i = 0; i < il_size(engine->attach); i++)
        if (il_equal_nocase(engine->attach->members.items[i].key, alias)) return true;
    return false;
}

static il_status parse_file(il_arena *arena, il_value **file, il_error *err) {
    *file = il_null(arena);
    if (!il_path_exists(IL_CONFIG_FILE)) {
        if (!il_path_exists("interlace.yml")) return IL_OK;
        return il_fail_at(err, IL_EDEFINITION, (il_location){.file = "interlace.yml"},
                          "interlace.yml is not read; rename it to " IL_CONFIG_FILE);
    }
    char *text = NULL;
    size_t length = 0;
    IL_TRY(il_file_read_text(arena, IL_CONFIG_FILE, IL_MAX_FILE_BYTES, &text, &length, err));
    const char *prepared = il_interpolate_prepare(arena, text);
    return il_yaml_parse(arena, prepared, strlen(prepared), (il_location){IL_CONFIG_FILE, 1, 1},
                         file, err);
}

static bool is_engine_key(const char *key) {
    for (size_t i = 0; i < IL_COUNT(engine_keys); i++)
        if (il_equal(key, engine_keys[i])) return true;
    return false;
}

static il_unset *unset_of(reading *in, const char *section, const char *name) {
    const char *label = il_format(in->problems.arena, "%s.%s", section, name);
    if (!il_map_get(&in->unset, label))
        il_map_put(&in->unset, label, IL_NEW(in->problems.arena, il_unset));
    return il_map_get(&in->unset, label);
}

static void report_unset(reading *in, const il_unset *unset) {
    if (unset->message)
        il_hint(il_problem(&in->problems, unset->location, "%s", unset->message),
                "set it, or give a default as in ${NAME:-default}");
}

/* An engine, a variable or a connection may lack a value for as long as nothing uses it. */
static il_value *interpolate_file(reading *in, const il_value *raw) {
    if (raw->kind != IL_OBJECT) return (il_value *)raw;
    il_interpolator interpolator = il_interpolator_new(&in->problems, in->config);
    il_value *file = il_object(in->problems.arena);
    file->location = raw->location;
    for (size_t i = 0; i < il_size(raw); i++) {
        il_member member = raw->members.items[i];
        const il_value *section = member.value;
        bool by_entry = section->kind == IL_OBJECT &&
                        (il_equal(member.key, "engines") || il_equal(member.key, "vars") ||
                         il_equal(member.key, "connections"));
        il_unset needed = {0}, *unset = &needed;
        if (is_engine_key(member.key)) unset = unset_of(in, "engines", DEFAULT_ENGINE);
        member.value =
            by_entry ? il_object(file->arena) : il_interpolate(&interpolator, section, unset);
        for (size_t j = 0; by_entry && j < il_size(section); j++) {
            il_member entry = section->members.items[j];
            entry.value =
                il_interpolate(&interpolator, entry.value, unset_of(in, member.key, entry.key));
            IL_PUSH(file->arena, member.value->members, entry);
        }
        report_unset(in, &needed);
        IL_PUSH(file->arena, file->members, member);
    }
    return file;
}

static il_value *section_with_unusable_marked(reading *in, const char *key) {
    il_value *section = il_get(in->file, key);
    for (size_t i = 0; i < il_size(section); i++) {
        const char *message = unset_of(in, key, section->members.items[i].key)->message;
        if (message) il_put_string(il_at(section, i), "unusable", message);
    }
    return section ? section : il_object(in->problems.arena);
}

/* The engine that an address speaks for, or NULL for a file. */
static const il_choice *type_of_address(const char *database) {
    static const struct {
        const char *prefix, *type;
    } schemes[] = {
        {"ducklake:", "ducklake"},   {"postgresql://", "postgres"}, {"postgres://", "postgres"},
        {"sc://", "spark"},          {"md:", "motherduck"},         {"motherduck:", "motherduck"},
        {"quack:", "quack"},         {"redshift://", "redshift"},   {"snowflake://", "snowflake"},
        {"bigquery://", "bigquery"},
    };
    for (size_t i = 0; database && i < IL_COUNT(schemes); i++)
        if (il_starts_with(database, schemes[i].prefix))
            return il_choice_find(il_engine_types, schemes[i].type);
    return NULL;
}

static void settle_type(reading *in, il_engine_config *engine, const il_value *keys) {
    il_problems *problems = &in->problems;
    const il_choice *stated = il_choice_find(il_engine_types, il_get_string(keys, "type"));
    const il_choice *implied = type_of_address(engine->database);
    const il_location location = il_get_location(keys, "database");
    if (stated) engine->type = (il_engine_type)stated->value;
    if (implied && implied->refusal) {
        il_hint(il_problem(problems, location, "the engine \"%s\" is not supported", implied->name),
                "%s", implied->refusal);
    } else if (implied && engine->type != IL_ENGINE_DUCKLAKE) {
        bool is_lake = engine->type == IL_ENGINE_DUCKDB && implied->value == IL_ENGINE_DUCKLAKE;
        if (stated && stated->value != implied->value && !is_lake)
            il_problem(problems, location, "engine \"%s\" has the type %s, but a %s address",
                       engine->name, stated->name, implied->name);
        engine->type = (il_engine_type)implied->value;
    } else if (engine->type == IL_ENGINE_DUCKDB && engine->database && !engine->unusable &&
               strstr(engine->database, "://")) {
        il_hint(il_problem(problems, location, "no engine is known for \"%s\"", engine->database),
                "give a DuckDB file, ducklake:..., postgresql://... or sc://...");
    }
}

static void settle_database(reading *in, il_engine_config *engine) {
    il_arena *arena = in->problems.arena;
    const char *stem = il_equal(engine->name, DEFAULT_ENGINE) ? "warehouse" : engine->name;
    if (engine->type == IL_ENGINE_DUCKDB && !engine->database)
        engine->database = il_format(arena, ".interlace/%s.duckdb", stem);
    if (engine->type == IL_ENGINE_DUCKLAKE && !engine->database)
        engine->database = il_format(arena, ".interlace/%s.ducklake", stem);
    if (!engine->database) {
        il_problem(&in->problems, engine->location, "engine \"%s\" needs \"database\": its address",
                   engine->name);
        return;
    }
    if (engine->type == IL_ENGINE_DUCKLAKE && !il_starts_with(engine->database, "ducklake:"))
        engine->database = il_format(arena, "ducklake:%s", engine->database);
    const char *path = il_strndup(arena, engine->database, strcspn(engine->database, "?"));
    const char *last = basename(path);
    engine->catalog = engine->alias;
    if (!engine->catalog && engine->type == IL_ENGINE_DUCKDB)
        engine->catalog = il_strndup(arena, last, strcspn(last, "."));
    if (engine->type == IL_ENGINE_POSTGRES) engine->catalog = last;
}

static void refuse_misplaced_keys(reading *in, const il_engine_config *engine,
                                  const il_value *keys) {
    enum { DUCKDB = 1 << IL_ENGINE_DUCKDB, DUCKLAKE = 1 << IL_ENGINE_DUCKLAKE };
    static const struct {
        const char *key;
        unsigned types;
    } rules[] = {
        {"alias", DUCKDB | DUCKLAKE},  {"data_path", DUCKLAKE},
        {"metadata_schema", DUCKLAKE}, {"secrets", DUCKDB | DUCKLAKE},
        {"attach", DUCKDB | DUCKLAKE},
    };
    for (size_t i = 0; i < IL_COUNT(rules); i++) {
        const il_value *value = il_get(keys, rules[i].key);
        if ((il_text(value) || il_size(value)) && !(rules[i].types & (1U << engine->type)))
            il_problem(&in->problems, value->location, "\"%s\" is for %s, and engine \"%s\" is %s",
                       rules[i].key,
                       rules[i].types == DUCKLAKE ? "DuckLake" : "DuckDB and DuckLake",
                       engine->name, il_choice_name(il_engine_types, (int)engine->type));
    }
}

static void add_engine(reading *in, const char *name, const il_value *keys) {
    il_engine_config *engine = IL_NEW(in->problems.arena, il_engine_config);
    *engine = (il_engine_config){
        .name = name,
        .index = in->config->engines.count,
        .database = il_get_string(keys, "database"),
        .alias = il_get_string(keys, "alias"),
        .data_path = il_get_string(keys, "data_path"),
        .metadata_schema = il_get_string(keys, "metadata_schema"),
        .attach = il_get(keys, "attach"),
        .settings = il_get(keys, "settings"),
        .secrets = il_get(keys, "secrets"),
        .unusable = unset_of(in, "engines", name)->message,
        .location = il_get_location(keys, "database"),
        .model_dialect = il_get_string(keys, "dialect"),
    };
    settle_type(in, engine, keys);
    settle_database(in, engine);
    if (!engine->unusable) refuse_misplaced_keys(in, engine, keys);
    engine->dialect = engine->type == IL_ENGINE_SPARK ? &il_spark : &il_duckdb;
    if (engine->type == IL_ENGINE_POSTGRES) engine->dialect = &il_postgres;
    IL_PUSH(in->problems.arena, in->config->engines, engine);
}

static void choose_default_engine(reading *in, const char *name) {
    il_config *config = in->config;
    config->default_engine = il_config_engine(config, name);
    if (!config->default_engine) {
        il_unknown_engine(&in->problems, config, name, il_get_location(in->file, "default_engine"));
        return;
    }
    report_unset(in, unset_of(in, "engines", name));
    il_engine_config *engine = config->engines.items[config->default_engine->index];
    if (!engine->model_dialect) engine->model_dialect = il_get_string(in->file, "default_dialect");
}

/* `attach` and the like at the top of the file belong to the default engine, whichever it is. */
static void lend_top_keys(reading *in, const char *name, il_value *keys) {
    for (size_t i = 0; i < IL_COUNT(engine_keys); i++) {
        il_value *top = il_get(in->file, engine_keys[i]);
        if (top && il_get(keys, engine_keys[i]))
            il_problem(&in->problems, top->location,
                       "\"%s\" is given both here and under engine \"%s\"", engine_keys[i], name);
        else if (top)
            il_put(keys, engine_keys[i], top);
    }
    il_unset *own = unset_of(in, "engines", name);
    if (!own->message) *own = *unset_of(in, "engines", DEFAULT_ENGINE);
}

static void read_engines(reading *in) {
    const il_value *engines = il_get(in->file, "engines");
    const char *chosen = il_get_string(in->file, "default_engine"), *borrower = NULL;
    if (!chosen) chosen = DEFAULT_ENGINE;
    if (!il_get(in->file, "database")) borrower = chosen;
    if (il_get(engines, DEFAULT_ENGINE))
        borrower = borrower ? borrower : DEFAULT_ENGINE;
    else
        add_engine(in, DEFAULT_ENGINE, borrower && il_get(engines, borrower) ? NULL : in->file);
    for (size_t i = 0; i < il_size(engines); i++) {
        const char *name = engines->members.items[i].key;
        if (il_equal(name, borrower)) lend_top_keys(in, name, il_at(engines, i));
        add_engine(in, name, il_at(engines, i));
    }
    choose_default_engine(in, chosen);
}

static void check_connections(reading *in) {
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

static il_strings folders(reading *in, const char *key, const char *fallback) {
    il_arena *arena = in->problems.arena;
    il_strings paths = il_get_strings(arena, in->file, key);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        while (il_starts_with(path, "./") && path[2]) path += 2;
        size_t length = strlen(path);
        while (length > 1 && path[length - 1] == '/') length--;
        paths.items[i] = il_strndup(arena, path, length);
        if (!il_path_exists(path) && !il_equal(paths.items[i], fallback))
            il_problem(&in->problems, il_at(il_get(in->file, key), i)->location,
                       "the folder \"%s\" in \"%s\" does not exist", path, key);
    }
    if (!il_get(in->file, key)) IL_PUSH(arena, paths, fallback);
    return paths;
}

static void read_settings(reading *in, il_strings var_overrides) {
    il_config *config = in->config;
    const il_value *file = in->file;
    char *root = getcwd(NULL, 0);
    config->name = il_strdup(in->problems.arena, text_or(file, "name", basename(root ? root : "")));
    free(root);
    config->external = il_get_strings(in->problems.arena, file, "external");
    config->model_paths = folders(in, "model_paths", "models");
    config->macro_paths = folders(in, "macro_paths", "macros");
    config->streams = il_get(file, "streams");
    config->parallelism = (int)il_get_int(file, "parallelism", DEFAULT_PARALLELISM);
    config->state_path = text_or(file, "state_path", ".interlace/state.db");
    config->stream_path = text_or(file, "stream_path", ".interlace/streams.db");
    config->state_url = il_get_string(file, "state_url");
    config->infer_python_dependencies = il_get_bool(file, "infer_python_dependencies");
    config->track_python_helpers = il_get_bool(file, "track_python_helpers");
    const il_choice *state_type = type_of_address(config->state_url);
    if (config->state_url && (!state_type || state_type->value != IL_ENGINE_POSTGRES))
        il_problem(&in->problems, il_get_location(file, "state_url"),
                   "\"state_url\" takes a postgresql:// address");
    config->connections = section_with_unusable_marked(in, "connections");
    check_connections(in);
    il_value *vars = section_with_unusable_marked(in, "vars");
    il_vars_settle(&in->problems, vars, var_overrides);
    config->vars = vars;
}

il_status il_config_load(il_arena *arena, il_strings var_overrides, il_config **config,
                         il_error *err) {
    il_value *raw = NULL;
    IL_TRY(parse_file(arena, &raw, err));
    reading in = {{.arena = arena}, IL_NEW(arena, il_config), .unset = il_map_new(arena)};
    const il_value *filled = interpolate_file(&in, raw);
    il_secrets_note_file(arena, in.config, filled);
    if (!in.problems.count)
        in.file = il_validate(&in.problems, &il_config_file, IL_CONFIG_FILE, filled);
    if (!in.problems.count) {
        read_settings(&in, var_overrides);
        read_engines(&in);
    }
    il_status status = il_problems_finish(&in.problems, err);
    if (status == IL_OK) *config = in.config;
    for (il_error *each = err; status != IL_OK && each; each = each->next)
        each->message = il_redact(each->arena, in.config, each->message);
    return status;
}
