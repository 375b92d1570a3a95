/* What a model's keys mean together: defaults, and the combinations that are refused. */
#include <string.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "project/loading.h"
#include "project/model_keys.h"
#include "project/schedule.h"

typedef struct settling {
    il_arena *arena;
    il_problems *problems;
    il_model *model;
    const il_value *keys;
} settling;

#define REFUSE(in, key, ...)                                                                       \
    il_problem((in)->problems, il_get_location((in)->keys, key), __VA_ARGS__)

static bool gives(const settling *in, const char *key) {
    const il_value *value = il_get(in->keys, key);
    return il_text(value) || il_size(value);
}

static void needs(const settling *in, const char *choice, const char *key) {
    if (!gives(in, key))
        REFUSE(in, choice, "%s %s needs \"%s\": %s", choice, il_get_string(in->keys, choice), key,
               il_key_find(il_model_header.keys, key)->help);
}

static void only_with(const settling *in, const char *key, bool applies, const char *what) {
    if (!applies && gives(in, key)) REFUSE(in, key, "\"%s\" is only for %s", key, what);
}

static void settle_language(const settling *in) {
    const il_model *model = in->model;
    const bool is_python = model->language == IL_LANGUAGE_PYTHON;
    const char *kind = is_python ? "a Python model" : "a seed";
    only_with(in, "cursor", is_python, "Python models");
    only_with(in, "csv", model->language == IL_LANGUAGE_SEED, "seeds");
    only_with(in, "dialect", model->language == IL_LANGUAGE_SQL, "SQL models");
    if (model->language == IL_LANGUAGE_SQL) return;
    if (model->materialise != IL_MATERIALISE_VIRTUAL)
        il_hint(REFUSE(in, "materialise", "%s is always virtual: materialise %s needs a SQL model",
                       kind, il_materialise_name(model->materialise)),
                "remove \"materialise\", and write a SQL model over this one's output");
    if (model->strategy == IL_INCREMENTAL_BY_TIME)
        il_hint(REFUSE(in, "strategy", "%s cannot be incremental_by_time, which is for SQL", kind),
                is_python ? "use cursor with strategy merge" : "write a SQL model over it");
}

static void settle_strategy(const settling *in) {
    const il_model *model = in->model;
    const il_strategy strategy = model->strategy;
    const bool by_time = strategy == IL_INCREMENTAL_BY_TIME;
    const bool keyless = strategy == IL_REPLACE || strategy == IL_APPEND;
    if (strategy == IL_APPEND && model->materialise != IL_MATERIALISE_TABLE)
        il_hint(REFUSE(in, "strategy", "strategy append needs materialise: table"),
                "in a table that Interlace owns, use merge with a key");
    else if (strategy != IL_REPLACE && model->materialise != IL_MATERIALISE_VIRTUAL &&
             model->materialise != IL_MATERIALISE_TABLE)
        REFUSE(in, "strategy", "strategy %s needs materialise: virtual or table, not %s",
               il_strategy_name(strategy), il_materialise_name(model->materialise));
    if (!keyless && !by_time) needs(in, "strategy", "key");
    if (by_time) needs(in, "strategy", "time_column");
    if (by_time) needs(in, "strategy", "interval");
    only_with(in, "time_column", by_time || strategy == IL_SCD,
              "the strategies incremental_by_time and scd");
    only_with(in, "interval", by_time, "strategy incremental_by_time");
    only_with(in, "backfill", by_time, "strategy incremental_by_time");
    only_with(in, "lookback", by_time, "strategy incremental_by_time");
    only_with(in, "batch", by_time, "strategy incremental_by_time");
    only_with(in, "late_data", by_time, "strategy incremental_by_time");
    only_with(in, "delete_when", !keyless && !by_time,
              "the strategies merge, hash_merge, full_merge and scd");
    only_with(in, "ignore_columns", strategy == IL_SCD, "strategy scd");
    only_with(in, "keep_vanished", strategy == IL_SCD, "strategy scd");
    only_with(in, "history_from", !keyless && model->materialise == IL_MATERIALISE_VIRTUAL,
              "models that gather rows in a table of their own");
    if (keyless && model->key.count)
        il_problem_warn(in->problems, il_get_location(in->keys, "key"),
                        "add strategy: merge to upsert by it",
                        "\"key\" does not change how strategy %s writes model \"%s\"",
                        il_strategy_name(strategy), model->name);
    il_map seen = il_map_new(in->arena);
    for (size_t i = 0; model->key.count > 1 && i < model->key.count; i++) {
        const char *column = model->key.items[i];
        if (il_map_get(&seen, column)) REFUSE(in, "key", "\"key\" names \"%s\" twice", column);
        il_map_put(&seen, column, column);
    }
}

static void settle_backfill(const settling *in) {
    const char *given = il_get_string(in->keys, "backfill");
    if (!given || il_equal_nocase(given, "auto")) return;
    in->model->backfill = il_equal_nocase(given, "none") ? IL_BACKFILL_NONE : IL_BACKFILL_FROM;
    if (in->model->backfill == IL_BACKFILL_FROM && !il_time_parse(given, &in->model->backfill_from))
        REFUSE(in, "backfill",
               "\"backfill\" takes auto, none or a date such as 2026-01-31, not \"%s\"", given);
}

static void settle_target(const settling *in, const char *given) {
    const il_engine_config *engine = in->model->engine;
    il_table *target = &in->model->target;
    if (!il_parse_table(in->arena, given, target) || !target->schema) {
        REFUSE(in, "target", "\"target\" takes alias.schema.table, not \"%s\"", given);
    } else if (!target->catalog) {
        if (il_engine_attaches(engine, target->schema))
            *target = (il_table){target->schema, "main", target->name};
    } else if (il_engine_attaches(engine, target->catalog)) {
        return;
    } else if (il_equal_nocase(target->catalog, engine->catalog)) {
        target->catalog = NULL;
    } else if (!engine->type->has_other_catalogs && !engine->unusable) {
        il_error *err = REFUSE(in, "target", "engine \"%s\" has no attached database \"%s\"",
                               engine->name, target->catalog);
        il_hint(err, !il_is_one_of("attach", engine->type->keys)
                         ? "write schema.table for a table in the engine's own database"
                         : "add it under \"attach\" in " IL_CONFIG_FILE);
        il_suggestion nearest = {.typed = target->catalog};
        for (size_t i = 0; i < il_size(engine->attach); i++)
            il_suggest(&nearest, engine->attach->members.items[i].key);
        il_hint_suggestion(err, &nearest);
    }
}

static void settle_delivery(const settling *in) {
    il_model *model = in->model;
    const bool to_table = model->materialise == IL_MATERIALISE_TABLE,
               to_file = model->materialise == IL_MATERIALISE_FILE;
    only_with(in, "target", to_table, "materialise: table");
    only_with(in, "path", to_file, "materialise: file");
    only_with(in, "partition_by", to_file, "materialise: file");
    only_with(in, "format", to_file, "materialise: file");
    only_with(in, "environments", to_table || to_file, "materialise: table and file");
    if (!to_table && !to_file) return;
    model->environments = il_get_strings(in->arena, in->keys, "environments");
    if (!il_get(in->keys, "environments")) IL_PUSH(in->arena, model->environments, IL_PRODUCTION);
    if (to_table && gives(in, "target"))
        settle_target(in, il_get_string(in->keys, "target"));
    else if (to_table)
        il_hint(
            REFUSE(in, "materialise",
                   "materialise table needs \"target\": the alias.schema.table to deliver into"),
            "for a table that Interlace owns, leave \"materialise\" out");
    if (!to_file) return;
    needs(in, "materialise", "path");
    const char *dot = model->path ? strrchr(model->path, '.') : NULL;
    const il_choice *implied = dot ? il_choice_find(il_file_formats, dot + 1) : NULL;
    if (!model->format && implied) model->format = implied->name;
    if (!model->format) needs(in, "materialise", "format");
    if (model->partition_by.count && il_equal(model->format, "json"))
        REFUSE(in, "partition_by", "\"partition_by\" is only for parquet and csv");
}

static void settle_engine(const settling *in, const il_config *config) {
    const char *name = il_get_string(in->keys, "engine");
    const il_engine_config *engine = name ? il_config_engine(config, name) : NULL;
    if (name && !engine)
        il_unknown_engine(in->problems, config, name, il_get_location(in->keys, "engine"));
    il_model *model = in->model;
    model->engine = engine ? engine : config->default_engine;
    const char *dialect = il_get_string(in->keys, "dialect");
    if (!dialect) dialect = model->engine->model_dialect;
    if (model->language == IL_LANGUAGE_SQL && !il_equal(dialect, model->engine->dialect->name))
        model->dialect = dialect;
}

void il_settle_keys(il_loading *loading, il_model *model, const il_value *keys) {
    const settling in = {loading->arena, &loading->problems, model, keys};
    settle_engine(&in, loading->config);
    if (!keys) return;
    model->materialise = (il_materialise)il_get_choice(keys, "materialise", il_materialisations);
    model->strategy = (il_strategy)il_get_choice(keys, "strategy", il_strategies);
    model->key = il_get_strings(in.arena, keys, "key");
    model->time_column = il_get_string(keys, "time_column");
    model->cursor = il_get_string(keys, "cursor");
    if (gives(&in, "interval"))
        il_interval_parse(il_get_string(keys, "interval"), &model->interval);
    model->ignores_late_data = il_get_choice(keys, "late_data", il_late_data_choices);
    model->lookback = il_get_int(keys, "lookback", 0);
    model->path = il_get_string(keys, "path");
    model->format = il_get_string(keys, "format");
    model->forward_only = il_get_bool(keys, "forward_only");
    model->version = il_get_string(keys, "version");
    model->carries_from = il_get_strings(in.arena, keys, "carries_from");
    model->renamed_columns = il_get(keys, "renamed_columns");
    model->history_from = il_get(keys, "history_from");
    model->delete_when = il_get(keys, "delete_when");
    model->ignored_columns = il_get_strings(in.arena, keys, "ignore_columns");
    model->keeps_vanished = il_get_bool(keys, "keep_vanished");
    model->batch = il_get_int(keys, "batch", 0);
    model->timeout = il_get_duration(keys, "timeout");
    model->retries = il_get_int(keys, "retries", 0);
    model->partition_by = il_get_strings(in.arena, keys, "partition_by");
    model->tags = il_get_strings(in.arena, keys, "tags");
    model->owner = il_get_string(keys, "owner");
    model->description = il_get_string(keys, "description");
    if (gives(&in, "renamed_from"))
        model->renamed_from = il_canonical_name(il_get_string(keys, "renamed_from"));
    const size_t problems_before = in.problems->count;
    settle_language(&in);
    if (in.problems->count > problems_before) return;
    settle_strategy(&in);
    settle_backfill(&in);
    settle_delivery(&in);
    if (gives(&in, "schedule"))
        model->schedule = il_schedule_settle(in.problems, il_get(keys, "schedule"));
}
