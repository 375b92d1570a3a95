/* The SQL that a model's engine would run. */
#include "ops/planning.h"
#include "plan/names.h"
#include "plan/transfers.h"
#include "project/compile.h"

static const il_option option_model = {"model", IL_OPTION_TEXT, "The model", "MODEL",
                                       .required = true};

typedef struct prediction {
    const il_plan *plan;
    const il_engine_config *engine;
} prediction;

/* A table that is yet to be made has the name of a first attempt. */
static il_status resolve(void *context, const il_model *model, il_table *table, il_error *err) {
    (void)err;
    const prediction *self = context;
    const il_step *step = il_plan_step(self->plan, model);
    const bool is_staged = !il_equal(il_step_engine(step), self->engine->name);
    const il_storage *storage = step->build ? step->build->storage : NULL;
    if (is_staged) storage = il_transfer_find(self->plan->request.records, step, self->engine);
    if (storage)
        *table = storage->table;
    else if (!is_staged && step->inlined)
        *table = (il_table){0};
    else if (!is_staged && model->materialise == IL_MATERIALISE_TABLE)
        *table = model->target;
    else
        *table = il_build_name(self->plan->arena, self->engine->dialect, model->schema,
                               model->table, step->fingerprint, 1);
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    const il_model *model = NULL;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_project_require(call->project, il_get_string(call->request, "model"), &model, err));
    if (model->language == IL_LANGUAGE_PYTHON) {
        il_error_set(err, IL_EREFUSED, model->location,
                     "\"%s\" is a Python model, so it has no SQL", model->name);
        return il_hint(err, "`interlace models %s` shows its source", model->name);
    }
    bool *selected = IL_NEW_ARRAY(call->arena, bool, call->project->models.count);
    selected[model->index] = true;
    il_planning planning = {.selected = selected};
    IL_TRY(il_call_plan(call, &planning, err));
    model = il_project_model(planning.request.project, model->name);
    prediction context = {planning.plan, model->engine};
    const il_compiler compiler = {call->arena, model->engine, call->host, resolve, &context};
    il_sql *sql = NULL;
    IL_TRY(il_compile_model(&compiler, model, &sql, err));
    call->result = il_object(call->arena);
    il_put_string(call->result, "model", model->name);
    il_put_string(call->result, "engine", model->engine->name);
    il_put_string(call->result, "sql", sql->buf.text);
    return IL_OK;
}

const il_operation il_op_compile = {
    .name = "compile",
    .summary = "Print the SQL that a model's engine would run",
    .shape = "{model: string, engine: string, sql: string}",
    .effect = IL_READS_STATE,
    .options =
        (const il_option *const[]){&option_model, &il_option_environment, &il_option_var, NULL},
    .run = run,
};
