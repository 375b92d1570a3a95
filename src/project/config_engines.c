/* The engines of interlace.yaml: their types, their addresses, and which is the default. */
#include <string.h>

#include "base/files.h"
#include "base/suggest.h"
#include "project/config_keys.h"
#include "project/config_reading.h"

#define ROW(name) &il_##name##_engine,
const il_engine_type *const il_engine_types[] = {IL_ENGINE_TYPES(ROW)};
#undef ROW

static const char *const engine_keys[] = {"database", "alias",  "data_path", "metadata_schema",
                                          "secrets",  "attach", "settings",  "replica"};

bool il_is_engine_key(const char *key) {
    for (size_t i = 0; i < IL_COUNT(engine_keys); i++)
        if (il_equal(key, engine_keys[i])) return true;
    return false;
}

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

bool il_engine_reaches_lake(const il_engine_config *engine) {
    for (size_t i = 0; i < il_size(engine->attach); i++) {
        const char *uri = engine->attach->members.items[i].value->text;
        if (uri && il_starts_with(uri, "ducklake:")) return true;
    }
    return engine->type == &il_ducklake_engine;
}

/* The scheme of the type with which the address starts, or NULL. */
static const char *scheme_of(const il_engine_type *type, const char *database) {
    const char *const *scheme = type->schemes;
    while (*scheme && !il_starts_with(database, *scheme)) scheme++;
    return *scheme;
}

const il_choice *il_type_of_address(const char *database) {
    static const struct {
        const char *prefix, *type;
    } unsupported[] = {
        {"md:", "motherduck"},       {"motherduck:", "motherduck"}, {"quack:", "quack"},
        {"redshift://", "redshift"}, {"bigquery://", "bigquery"},
    };
    for (size_t i = 0; database && i < IL_ENGINE_TYPE_COUNT; i++)
        if (scheme_of(il_engine_types[i], database))
            return il_choice_find(il_engine_choices, il_engine_types[i]->name);
    for (size_t i = 0; database && i < IL_COUNT(unsupported); i++)
        if (il_starts_with(database, unsupported[i].prefix))
            return il_choice_find(il_engine_choices, unsupported[i].type);
    return NULL;
}

/* A DuckLake's address may name its catalog's database, of any type; and a DuckDB's, a lake. */
static void settle_type(il_config_reading *in, il_engine_config *engine, const il_value *keys) {
    il_problems *problems = &in->problems;
    const il_choice *stated = il_choice_find(il_engine_choices, il_get_string(keys, "type"));
    const il_choice *implied = il_type_of_address(engine->database);
    const il_location location = il_get_location(keys, "database");
    engine->type = stated ? il_engine_types[stated->value] : &il_duckdb_engine;
    if (implied && implied->refusal) {
        il_hint(il_problem(problems, location, "the engine \"%s\" is not supported", implied->name),
                "%s", implied->refusal);
    } else if (implied && engine->type != &il_ducklake_engine) {
        const il_engine_type *type = il_engine_types[implied->value];
        if (stated && engine->type->dialect != type->dialect)
            il_problem(problems, location, "engine \"%s\" has the type %s, but a %s address",
                       engine->name, stated->name, implied->name);
        engine->type = type;
    } else if (!*engine->type->schemes && engine->database && !engine->unusable &&
               strstr(engine->database, "://")) {
        il_hint(il_problem(problems, location, "no engine is known for \"%s\"", engine->database),
                "give a DuckDB file, ducklake:..., postgresql://..., sc://..., trino://... or "
                "snowflake://...");
    }
    engine->dialect = engine->type->dialect;
}

static void settle_database(il_config_reading *in, il_engine_config *engine) {
    il_arena *arena = in->problems.arena;
    const il_engine_type *type = engine->type;
    const char *stem = il_equal(engine->name, IL_DEFAULT_ENGINE) ? "warehouse" : engine->name;
    if (!engine->database && type->file_ending)
        engine->database = il_format(arena, ".interlace/%s.%s", stem, type->file_ending);
    if (!engine->database) {
        il_problem(&in->problems, engine->location, "engine \"%s\" needs \"database\": its address",
                   engine->name);
        return;
    }
    if (type->file_ending && *type->schemes && !scheme_of(type, engine->database))
        engine->database = il_format(arena, "%s%s", *type->schemes, engine->database);
    const char *last =
        il_path_name(il_strndup(arena, engine->database, strcspn(engine->database, "?")));
    engine->catalog = engine->alias;
    if (!engine->catalog && type->catalog == IL_CATALOG_FILE_STEM)
        engine->catalog = il_strndup(arena, last, strcspn(last, "."));
    if (type->catalog == IL_CATALOG_LAST_SEGMENT) engine->catalog = last;
}

static void refuse_misplaced_keys(il_config_reading *in, const il_engine_config *engine,
                                  const il_value *keys) {
    for (size_t i = 0; i < IL_COUNT(engine_keys); i++) {
        const il_value *value = il_get(keys, engine_keys[i]);
        if ((!il_text(value) && !il_size(value)) ||
            il_is_one_of(engine_keys[i], engine->type->keys))
            continue;
        il_strings takers = {0};
        for (size_t j = 0; j < IL_ENGINE_TYPE_COUNT; j++)
            if (il_is_one_of(engine_keys[i], il_engine_types[j]->keys))
                IL_PUSH(in->problems.arena, takers, il_engine_types[j]->title);
        if (takers.count)
            il_problem(&in->problems, value->location, "\"%s\" is for %s, and engine \"%s\" is %s",
                       engine_keys[i], il_join(in->problems.arena, takers, " and "), engine->name,
                       engine->type->name);
    }
}

static void add_engine(il_config_reading *in, const char *name, const il_value *keys) {
    il_engine_config *engine = IL_NEW(in->problems.arena, il_engine_config);
    *engine = (il_engine_config){
        .name = name,
        .index = in->config->engines.count,
        .database = il_get_string(keys, "database"),
        .alias = il_get_string(keys, "alias"),
        .data_path = il_get_string(keys, "data_path"),
        .metadata_schema = il_get_string(keys, "metadata_schema"),
        .replica = il_get_string(keys, "replica"),
        .attach = il_get(keys, "attach"),
        .settings = il_get(keys, "settings"),
        .secrets = il_get(keys, "secrets"),
        .unusable = il_unset_of(in, "engines", name)->message,
        .location = il_get_location(keys, "database"),
        .model_dialect = il_get_string(keys, "dialect"),
    };
    settle_type(in, engine, keys);
    settle_database(in, engine);
    if (!engine->unusable) refuse_misplaced_keys(in, engine, keys);
    IL_PUSH(in->problems.arena, in->config->engines, engine);
}

static void choose_default_engine(il_config_reading *in, const char *name) {
    il_config *config = in->config;
    config->default_engine = il_config_engine(config, name);
    if (!config->default_engine) {
        il_unknown_engine(&in->problems, config, name, il_get_location(in->file, "default_engine"));
        return;
    }
    il_report_unset(in, il_unset_of(in, "engines", name));
    il_engine_config *engine = config->engines.items[config->default_engine->index];
    if (!engine->model_dialect) engine->model_dialect = il_get_string(in->file, "default_dialect");
}

/* `attach` and the like at the top of the file belong to the default engine, whichever it is. */
static void lend_top_keys(il_config_reading *in, const char *name, il_value *keys) {
    for (size_t i = 0; i < IL_COUNT(engine_keys); i++) {
        il_value *top = il_get(in->file, engine_keys[i]);
        if (top && il_get(keys, engine_keys[i]))
            il_problem(&in->problems, top->location,
                       "\"%s\" is given both here and under engine \"%s\"", engine_keys[i], name);
        else if (top)
            il_put(keys, engine_keys[i], top);
    }
    il_unset *own = il_unset_of(in, "engines", name);
    if (!own->message) *own = *il_unset_of(in, "engines", IL_DEFAULT_ENGINE);
}

void il_read_engines(il_config_reading *in) {
    const il_value *engines = il_get(in->file, "engines");
    const char *chosen = il_get_string(in->file, "default_engine"), *borrower = NULL;
    if (!chosen) chosen = IL_DEFAULT_ENGINE;
    if (!il_get(in->file, "database")) borrower = chosen;
    if (il_get(engines, IL_DEFAULT_ENGINE))
        borrower = borrower ? borrower : IL_DEFAULT_ENGINE;
    else
        add_engine(in, IL_DEFAULT_ENGINE, borrower && il_get(engines, borrower) ? NULL : in->file);
    for (size_t i = 0; i < il_size(engines); i++) {
        const char *name = engines->members.items[i].key;
        if (il_equal(name, borrower)) lend_top_keys(in, name, il_at(engines, i));
        add_engine(in, name, il_at(engines, i));
    }
    choose_default_engine(in, chosen);
}
