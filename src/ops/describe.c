#include "ops/describe.h"

#include "base/clock.h"
#include "ops/assertion.h"
#include "project/definition.h"
#include "project/schedule.h"

il_value *il_model_names(il_arena *arena, il_models models) {
    il_value *names = il_list(arena);
    for (size_t i = 0; i < models.count; i++) il_add_string(names, models.items[i]->name);
    return names;
}

il_value *il_describe_check(il_arena *arena, const il_model *model, const il_check *check) {
    il_value *value = il_object(arena);
    il_put_string(value, "model", model->name);
    il_put_string(value, "name", check->name);
    il_put_string(value, "type", il_check_label(check));
    il_put_string(value, "severity", il_severity_name(check->severity));
    il_put(value, "columns", il_string_list(arena, check->columns));
    il_put_string(value, "file", check->location.file);
    il_put_int(value, "line", check->location.line);
    il_put_string(value, "detail", il_check_assertion(arena, check));
    return value;
}

const char *il_model_source(il_arena *arena, const il_model *model) {
    const il_query *query = model->query.parsed;
    if (model->language != IL_LANGUAGE_SQL) return model->python.source;
    return il_strndup(arena, query->text->buf.text + query->start, query->end - query->start);
}

static il_value *describe_schedule(il_arena *arena, const il_schedule *schedule) {
    if (!schedule) return il_null(arena);
    il_value *value = il_object(arena);
    il_put_string(value, "kind", il_schedule_kind_name(schedule->kind));
    il_put_string(value, "expression", schedule->text);
    il_put_string(value, "cron", schedule->cron ? schedule->text : NULL);
    il_put_string(value, "timezone", schedule->timezone);
    il_put(value, "every_seconds",
           schedule->kind == IL_BY_INTERVAL ? il_float(arena, il_seconds(schedule->every)) : NULL);
    return value;
}

const char *il_model_output(const il_model *model) {
    return model->is_source ? "source" : il_materialise_name(model->materialise);
}

il_value *il_describe_model(il_arena *arena, const il_model *model) {
    il_value *value = il_object(arena);
    il_put_string(value, "name", model->name);
    il_put_string(value, "output", il_model_output(model));
    il_put_string(value, "strategy", il_strategy_name(model->strategy));
    il_put_string(value, "engine", model->engine->name);
    il_put(value, "depends_on", il_model_names(arena, model->dependencies));
    il_put_string(value, "language", il_language_name(model->language));
    il_put_string(value, "file", model->location.file);
    il_put_string(value, "description", model->description);
    il_put_string(value, "owner", model->owner);
    il_put(value, "tags", il_string_list(arena, model->tags));
    il_put(value, "key", il_string_list(arena, model->key));
    il_put(value, "schedule", describe_schedule(arena, model->schedule));
    il_put_string(value, "fingerprint", model->fingerprint);
    il_put(value, "column_descriptions",
           model->comments ? il_value_copy(arena, model->comments) : il_object(arena));

    il_value *columns = il_put_list(value, "columns"), *checks = il_put_list(value, "checks");
    for (size_t i = 0; i < model->columns.count; i++) {
        il_value *column = il_add_object(columns);
        il_put_string(column, "name", model->columns.items[i].name);
        il_put_string(column, "type", model->columns.items[i].type);
    }
    for (size_t i = 0; i < model->checks.count; i++)
        il_add(checks, il_describe_check(arena, model, &model->checks.items[i]));
    return value;
}

/* As its author sees it, so that an error's line can be found. The state keeps no header. */
static il_value *describe_text(il_arena *arena, const il_model *model) {
    const il_definition *definition = model->definition;
    if (model->language == IL_LANGUAGE_SEED || model->is_source) return NULL;
    const bool is_file = model->location.file && il_ends_with(model->location.file, ".sql");
    const int line =
        model->language == IL_LANGUAGE_SQL ? definition->query_start.line : model->location.line;
    il_value *text = il_object(arena);
    const bool is_stored = model->is_published || definition->links;
    il_put_string(text, "source",
                  is_stored && model->query.parsed ? model->query.parsed->text->buf.text
                                                   : definition->source);
    il_put_int(text, "line", (is_file && !is_stored) || !line ? 1 : line);
    return text;
}

il_value *il_describe_model_in_full(il_arena *arena, const il_model *model) {
    il_value *value = il_describe_model(arena, model);
    il_put_string(value, "changed_by", model->changed_by);
    il_put(value, "read_by", il_model_names(arena, model->downstreams));
    il_put_string(value, "time_column", model->time_column);
    il_put_string(value, "cursor", model->cursor);
    il_put_string(value, "target",
                  model->target.name ? il_table_label(arena, &model->target) : NULL);
    il_put_string(value, "path", model->path);
    il_put(value, "source_files", il_string_list(arena, model->files));
    il_put(value, "streams", il_string_list(arena, model->streams));
    il_put_string(value, "source", il_model_source(arena, model));
    il_put(value, "written", describe_text(arena, model));
    il_put_string(value, "source_table",
                  il_is_source_table(model) ? il_table_label(arena, &model->source_table) : NULL);
    return value;
}
