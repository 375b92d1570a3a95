/* What counts as a change. Published builds are found by these digests, so what goes into them may
 * never change: a new field is hashed only where it is set, under a label of its own. */
#include "base/hash.h"
#include "base/json.h"
#include "base/thread.h"
#include "project/loading.h"

static void hash_text(il_hash *hash, const char *label, const char *text) {
    if (!text) return;
    il_hash_field(hash, label);
    il_hash_field(hash, text);
}

static void hash_number(il_hash *hash, const char *label, int64_t number) {
    if (!number) return;
    il_hash_field(hash, label);
    il_hash_number(hash, number);
}

static void hash_name(il_hash *hash, il_arena *scratch, const char *label, const char *name) {
    if (name) hash_text(hash, label, il_lower(scratch, name));
}

/* Neither order nor letter case counts. */
static void hash_set(il_hash *hash, il_arena *scratch, const char *label, il_strings names) {
    il_strings sorted = {0};
    for (size_t i = 0; i < names.count; i++)
        IL_PUSH(scratch, sorted, il_lower(scratch, names.items[i]));
    il_strings_sort(sorted);
    for (size_t i = 0; i < sorted.count; i++) hash_text(hash, label, sorted.items[i]);
}

const char *il_fingerprint(il_arena *arena, const il_model *model,
                           const char *(*of)(const void *context, const il_model *upstream),
                           const void *context) {
    il_arena *scratch = il_arena_new();
    il_strings upstreams = {0};
    bool is_known = true;
    for (size_t i = 0; i < model->upstreams.count; i++) {
        if (il_is_source_table(model->upstreams.items[i])) continue;
        const char *upstream = of(context, model->upstreams.items[i]);
        if (upstream) IL_PUSH(scratch, upstreams, upstream);
        is_known &= upstream != NULL;
    }
    il_hash hash = il_hash_new();
    il_hash_field(&hash, model->own_digest);
    /* Each holds its model's name, so they cannot be mistaken for each other. */
    hash_set(&hash, scratch, "upstream", upstreams);
    il_arena_free(scratch);
    return is_known ? il_hash_finish(&hash, arena) : NULL;
}

static void hash_query(il_hash *hash, il_arena *scratch, const il_linked_query *query) {
    hash_text(hash, "query", query->parsed->token_digest);
    for (size_t i = 0; i < query->parsed->references.count; i++)
        hash_name(hash, scratch, "reads",
                  query->targets[i] && !il_is_source_table(query->targets[i])
                      ? query->targets[i]->name
                      : "");
}

static void hash_keys(il_hash *hash, il_arena *scratch, const il_model *model) {
    hash_name(hash, scratch, "engine", model->engine->name);
    hash_text(hash, "dialect", model->dialect);
    hash_text(hash, "materialise", il_materialise_name(model->materialise));
    hash_text(hash, "strategy", il_strategy_name(model->strategy));
    if (model->strategy != IL_REPLACE && model->strategy != IL_APPEND)
        hash_set(hash, scratch, "key", model->key);
    hash_name(hash, scratch, "time_column", model->time_column);
    hash_number(hash, "interval", model->interval.length);
    hash_number(hash, "months", model->interval.months);
    hash_name(hash, scratch, "cursor", model->cursor);
    if (model->target.name)
        hash_name(hash, scratch, "target", il_table_label(scratch, &model->target));
    hash_text(hash, "path", model->path);
    hash_text(hash, "format", model->format);
    for (size_t i = 0; i < model->partition_by.count; i++)
        hash_name(hash, scratch, "partition", model->partition_by.items[i]);
    hash_text(hash, "version", model->version);
    hash_name(hash, scratch, "changed_by", model->changed_by);
    hash_text(hash, "delete_when", il_text(model->delete_when));
    hash_set(hash, scratch, "ignore", model->ignored_columns);
    hash_number(hash, "keep_vanished", model->keeps_vanished);
}

/* Those that change what a query gives. The others, such as memory_limit, only tune the engine. */
static void hash_engine_settings(il_hash *hash, const il_value *settings) {
    static const char *const meaningful[] = {"timezone",
                                             "calendar",
                                             "default_collation",
                                             "default_order",
                                             "default_null_order",
                                             "integer_division",
                                             "ieee_floating_point_ops",
                                             "search_path",
                                             "spark.sql.session.timezone",
                                             "spark.sql.ansi.enabled",
                                             "week_start",
                                             "week_of_year_policy",
                                             "timestamp_type_mapping",
                                             "default_null_ordering"};
    for (size_t i = 0; settings && i < IL_COUNT(meaningful); i++)
        for (size_t j = 0; j < il_size(settings); j++)
            if (il_equal_nocase(settings->members.items[j].key, meaningful[i]))
                hash_text(hash, meaningful[i], il_text(il_at(settings, j)));
}

static const char *settings_digest(const il_config *config, il_arena *arena, il_arena *scratch,
                                   const il_model *model) {
    il_hash hash = il_hash_new();
    hash_name(&hash, scratch, "name", model->name);
    hash_keys(&hash, scratch, model);
    hash_engine_settings(&hash, model->engine->settings);
    hash_text(&hash, "source", model->definition->digest);
    if (config->track_python_helpers && model->python.helpers && *model->python.helpers)
        hash_text(&hash, "helpers", model->python.helpers);
    return il_hash_finish(&hash, arena);
}

static const char *own_digest(il_arena *arena, il_arena *scratch, const il_model *model) {
    il_hash hash = il_hash_new();
    hash_text(&hash, "settings", model->settings_digest);
    if (model->language == IL_LANGUAGE_SQL) hash_query(&hash, scratch, &model->query);
    il_strings upstreams = {0};
    for (size_t i = 0; i < model->upstreams.count; i++)
        if (!il_is_source_table(model->upstreams.items[i]))
            IL_PUSH(scratch, upstreams, model->upstreams.items[i]->name);
    hash_set(&hash, scratch, "upstream", upstreams);
    return il_hash_finish(&hash, arena);
}

static const char *checks_digest(il_arena *arena, il_arena *scratch, const il_model *model) {
    static const char *const table_keys[] = {"indexes", "constraints", "grants", "schema"};
    const il_definition *definition = model->definition;
    il_strings given = {0};
    for (size_t i = 0; i < IL_COUNT(table_keys); i++)
        if (il_size(il_get(definition->keys, table_keys[i])))
            IL_PUSH(scratch, given, table_keys[i]);
    if (!model->checks.count && !model->columns.count && !given.count) return "";
    il_hash hash = il_hash_new();
    for (size_t i = 0; i < given.count; i++)
        hash_text(&hash, given.items[i],
                  il_json(scratch, il_get(definition->keys, given.items[i])));
    const il_value *columns = il_get(definition->keys, "columns");
    const il_value *checks = il_get(definition->keys, "checks");
    if (columns) hash_text(&hash, "columns", il_json(scratch, columns));
    if (checks) hash_text(&hash, "checks", il_json(scratch, checks));
    for (size_t i = 0; i < model->checks.count; i++) {
        const il_check *check = &model->checks.items[i];
        hash_text(&hash, check->name, il_severity_name(check->severity));
        if (check->to) hash_name(&hash, scratch, "to", check->to->name);
        if (check->query.parsed) hash_query(&hash, scratch, &check->query);
        if (check->filter.parsed) hash_query(&hash, scratch, &check->filter);
        hash_number(&hash, "allow",
                    check->type == IL_CHECK_PYTHON
                        ? check->allowed_rows - (int64_t)(check->allowed_percent * 1e6)
                        : 0);
    }
    for (size_t i = 0; i < definition->python_checks.count; i++)
        hash_text(&hash, "source",
                  il_get_string(definition->python_checks.items[i], "source_digest"));
    return il_hash_finish(&hash, arena);
}

/* A daemon goes by the published definition, so what it reads there counts too. */
static const char *entry_digest(il_arena *arena, const il_model *model) {
    static const char *const settings[] = {"schedule", "lookback", "late_data", "tags",
                                           "timeout",  "retries",  "batch"};
    il_hash hash = il_hash_new();
    bool any = model->description || il_size(model->comments);
    for (size_t i = 0; i < IL_COUNT(settings); i++) {
        const il_value *value = il_get(model->definition->keys, settings[i]);
        if (value) hash_text(&hash, settings[i], il_json(arena, value));
        any |= value != NULL;
    }
    if (!any) return model->checks_digest;
    hash_text(&hash, "description", model->description);
    for (size_t i = 0; i < il_size(model->comments); i++)
        hash_text(&hash, model->comments->members.items[i].key, il_text(il_at(model->comments, i)));
    return il_format(arena, "%s %s", model->checks_digest, il_hash_finish(&hash, arena));
}

/* A stored definition comes with these. */
static void digest_alone(void *context, size_t index, il_arena *arena) {
    const il_loading *loading = context;
    il_model *model = (il_model *)loading->project->models.items[index];
    if (model->own_digest) return;
    il_arena *scratch = il_arena_new();
    model->settings_digest = settings_digest(loading->config, arena, scratch, model);
    model->own_digest = own_digest(arena, scratch, model);
    model->checks_digest = checks_digest(arena, scratch, model);
    model->entry_digest = entry_digest(arena, model);
    il_arena_free(scratch);
}

static const char *as_loaded(const void *unused, const il_model *upstream) {
    (void)unused;
    return upstream->fingerprint;
}

void il_digest_models(il_loading *loading) {
    const il_models models = loading->project->models;
    il_in_shares(loading->arena, models.count, digest_alone, loading);
    for (size_t i = 0; i < models.count; i++) {
        il_model *model = (il_model *)models.items[i];
        model->fingerprint = il_fingerprint(loading->arena, model, as_loaded, NULL);
    }
}
