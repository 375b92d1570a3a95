/* The selected models, or one in full. */
#include "base/clock.h"
#include "ops/describe.h"
#include "ops/operation.h"

static const il_option option_model = {"model", IL_OPTION_TEXT,
                                       "Show this model in full, with its source", "MODEL"};

static il_value *describe_schedule(il_arena *arena, const il_schedule *schedule) {
    if (!schedule) return il_null(arena);
    il_value *value = il_object(arena);
    il_put_string(value, "cron", schedule->cron_text);
    il_put_string(value, "timezone", schedule->timezone);
    il_put(value, "every_seconds",
           schedule->every ? il_float(arena, il_seconds(schedule->every)) : NULL);
    return value;
}

static il_value *describe_model(il_arena *arena, const il_model *model) {
    il_value *value = il_object(arena);
    il_put_string(value, "name", model->name);
    il_put_string(value, "output", il_materialise_name(model->materialise));
    il_put_string(value, "strategy", il_strategy_name(model->strategy));
    il_put_string(value, "engine", model->engine->name);
    il_put(value, "depends_on", il_model_names(arena, model->upstreams));
    il_put_string(value, "language", il_language_name(model->language));
    il_put_string(value, "file", model->location.file);
    il_put_string(value, "description", model->description);
    il_put_string(value, "owner", model->owner);
    il_put(value, "tags", il_string_list(arena, model->tags));
    il_put(value, "key", il_string_list(arena, model->key));
    il_put(value, "schedule", describe_schedule(arena, model->schedule));
    il_put_string(value, "fingerprint", model->fingerprint);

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

static il_status show_one(il_call *call, const char *name, il_error *err) {
    const il_model *model = NULL;
    IL_TRY(il_project_require(call->project, name, &model, err));
    il_value *value = call->result = describe_model(call->arena, model);
    il_put(value, "read_by", il_model_names(call->arena, model->downstreams));
    il_put_string(value, "time_column", model->time_column);
    il_put_string(value, "cursor", model->cursor);
    il_put_string(value, "target",
                  model->target.name ? il_table_label(call->arena, &model->target) : NULL);
    il_put_string(value, "path", model->path);
    il_put(value, "source_files", il_string_list(call->arena, model->files));
    il_put(value, "streams", il_string_list(call->arena, model->streams));
    il_put_string(value, "source", il_model_source(call->arena, model));
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    IL_TRY(il_call_project(call, err));
    const char *name = il_get_string(call->request, "model");
    if (name) return show_one(call, name, err);
    bool *selected = NULL;
    IL_TRY(il_call_selection(call, &selected, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++)
        if (selected[i])
            il_add(call->result, describe_model(call->arena, call->project->models.items[i]));
    return IL_OK;
}

const il_operation il_op_models = {
    .name = "models",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_model, &il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
};
