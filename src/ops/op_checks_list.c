/* The project's checks, each with its latest result in an environment. */
#include "ops/describe.h"
#include "ops/operation.h"
#include "state/runs.h"

static const il_option option_model = {"model", IL_OPTION_TEXT, "Only this model's checks", "MODEL",
                                       'm'};

static const char *key_of(il_arena *arena, const il_value *check) {
    return il_format(arena, "%s\n%s", il_get_string(check, "model"), il_get_string(check, "name"));
}

static il_status load_latest(il_call *call, il_map *latest, il_error *err) {
    il_environment *environment = NULL;
    il_value *results = NULL;
    IL_TRY(il_call_environment(call, &environment, err));
    IL_TRY(il_check_results_load(call->state, call->arena, environment->name, &results, err));
    for (size_t i = 0; i < il_size(results); i++)
        il_map_put(latest, key_of(call->arena, il_at(results, i)), il_at(results, i));
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    static const char *const result_keys[] = {"status", "failures", "message", "sample",
                                              "checked_at"};
    const char *name = il_get_string(call->request, "model");
    const il_model *only = NULL;
    bool *selected = NULL;
    il_map latest = il_map_new(call->arena);
    IL_TRY(il_call_project(call, err));
    if (name) IL_TRY(il_project_require(call->project, name, &only, err));
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(load_latest(call, &latest, err));

    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (!selected[i] || (only && model != only)) continue;
        for (size_t j = 0; j < model->checks.count; j++) {
            il_value *check = il_describe_check(call->arena, model, &model->checks.items[j]);
            const il_value *result = il_map_get(&latest, key_of(call->arena, check));
            for (size_t k = 0; k < IL_COUNT(result_keys); k++)
                il_put(check, result_keys[k], il_get(result, result_keys[k]));
            il_add(call->result, check);
        }
    }
    return IL_OK;
}

const il_operation il_op_checks_list = {
    .name = "checks_list",
    .summary = "List the checks, each with its latest result",
    .shape = "[{" IL_CHECK_FIELDS ", status: string or null}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &option_model, &il_option_var, NULL},
    .run = run,
};
