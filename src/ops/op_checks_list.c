/* The project's checks, each with its latest result in an environment. */
#include "exec/checks.h"
#include "ops/assertion.h"
#include "ops/describe.h"
#include "ops/findings.h"
#include "ops/planning.h"

static const il_option option_model = {"model", IL_OPTION_TEXT, "Only this model's checks", "MODEL",
                                       'm'};
static const il_option option_contracts = {"contracts", IL_OPTION_FLAG,
                                           "Also list each `columns` contract, as a check"};

typedef struct listing {
    il_call *call;
    il_environment *environment;
    const il_project *published;
    il_findings findings;
} listing;

static il_status load(listing *self, il_error *err) {
    il_call *call = self->call;
    IL_TRY(il_call_environment(call, &self->environment, err));
    IL_TRY(il_findings_load(call, self->environment, &self->findings, err));
    self->published = il_published_project(call, self->environment);
    if (!self->published) self->published = call->project;
    return IL_OK;
}

static bool is_published(const listing *self, const il_model *model, const char *check) {
    il_arena *arena = self->call->arena;
    return il_environment_entry(self->environment, model->name) &&
           il_equal(il_check_digest(arena, il_project_model(self->published, model->name), check),
                    il_check_digest(arena, model, check));
}

static il_value *describe_contract(il_arena *arena, const il_model *model) {
    il_value *value = il_object(arena);
    il_put_string(value, "model", model->name);
    il_put_string(value, "name", IL_CONTRACT_CHECK);
    il_put_string(value, "type", IL_CONTRACT_CHECK);
    il_put_string(value, "severity", il_severity_name(IL_SEVERITY_ERROR));
    il_value *columns = il_put_list(value, "columns");
    for (size_t i = 0; i < model->columns.count; i++)
        il_add_string(columns, model->columns.items[i].name);
    il_put_string(value, "file", model->columns.items[0].location.file);
    il_put_int(value, "line", model->columns.items[0].location.line);
    il_put_string(value, "detail", il_contract_assertion(arena, model));
    return value;
}

/* With `only_removed`, `model` is the published one. */
static void add_check(listing *self, const il_model *model, il_value *value, bool only_removed) {
    static const char *const result_keys[] = {"status", "failures", "message", "sample",
                                              "checked_at"};
    il_call *call = self->call;
    const char *name = il_get_string(value, "name");
    if (only_removed &&
        il_check_digest(call->arena, il_project_model(call->project, model->name), name))
        return;
    const il_value *result = il_findings_get(&self->findings, model, name);
    for (size_t i = 0; i < IL_COUNT(result_keys); i++)
        il_put(value, result_keys[i], il_get(result, result_keys[i]));
    il_put_bool(value, "published", is_published(self, model, name));
    if (only_removed) il_put_bool(value, "removed", true);
    il_add(call->result, value);
}

static void add_checks(listing *self, const il_model *model, bool only_removed) {
    il_arena *arena = self->call->arena;
    if (model->columns.count && il_get_bool(self->call->request, "contracts"))
        add_check(self, model, describe_contract(arena, model), only_removed);
    for (size_t i = 0; i < model->checks.count; i++)
        add_check(self, model, il_describe_check(arena, model, &model->checks.items[i]),
                  only_removed);
}

static void add_removed(listing *self, const il_model *only) {
    for (size_t i = 0; i < self->published->models.count; i++) {
        const il_model *model = self->published->models.items[i];
        if (!only || il_equal_nocase(model->name, only->name)) add_checks(self, model, true);
    }
}

static il_status run(il_call *call, il_error *err) {
    const char *name = il_get_string(call->request, "model");
    const il_model *only = NULL;
    bool *selected = NULL;
    listing self = {call};
    IL_TRY(il_call_project(call, err));
    if (name) IL_TRY(il_project_require(call->project, name, &only, err));
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(load(&self, err));

    call->result = il_list(call->arena);
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (selected[i] && (!only || model == only)) add_checks(&self, model, false);
    }
    if (il_get_bool(call->request, "removed")) add_removed(&self, only);
    return IL_OK;
}

const il_operation il_op_checks_list = {
    .name = "checks_list",
    .summary = "List the checks, each with its latest result",
    .shape = "[{" IL_CHECK_FIELDS ", status: string or null, published: boolean}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &option_model, &il_option_removed,
                                          &option_contracts, &il_option_var, NULL},
    .run = run,
};
