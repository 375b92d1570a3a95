/* The selected models, or one in full. */
#include "ops/describe.h"
#include "ops/operation.h"

static const il_option option_model = {"model", IL_OPTION_TEXT,
                                       "Show this model in full, with its source", "MODEL"};

static il_status show_one(il_call *call, const char *name, il_error *err) {
    const il_model *model = NULL;
    IL_TRY(il_project_require(call->project, name, &model, err));
    call->result = il_describe_model_in_full(call->arena, model);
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
            il_add(call->result, il_describe_model(call->arena, call->project->models.items[i]));
    return IL_OK;
}

#define FIELDS                                                                                     \
    "name: string, output: string, strategy: string, engine: string, depends_on: "                 \
    "[string], language: string, fingerprint: string, tags: [string], owner: string"               \
    " or null"

const il_operation il_op_models = {
    .name = "models",
    .summary = "List the models, upstreams first, or show one",
    .shape = "[{" FIELDS "}]",
    .single = {&option_model, "Show a model", "{" FIELDS ", read_by: [string]}"},
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_model, &il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
};
