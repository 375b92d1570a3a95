/* The project's checks, against what an environment has published. */
#include "exec/checks.h"
#include "exec/redact.h"
#include "ops/deployed.h"
#include "ops/operation.h"
#include "state/runs.h"

static il_status check_model(il_call *call, const il_environment *environment,
                             const il_model *model, il_connection **connections, il_error *err) {
    const il_entry *entry = il_environment_entry(environment, model->name);
    if (!entry || (entry->build && !il_equal(entry->build->storage->engine, model->engine->name))) {
        il_warn(&call->events, "%s is not published in %s, so its checks were not run", model->name,
                environment->name);
        return IL_OK;
    }
    il_connection **connection = &connections[model->engine->index];
    if (!*connection)
        IL_TRY(il_connect(call->engines, model->engine, call->cancel, connection, err));
    const il_compiler compiler = il_published_compiler(call, environment, model->engine);
    const il_checking checking = {call->arena, *connection, call->cancel,
                                  &compiler,   model,       IL_CHECKS_ALL};
    if (il_checks_run(&checking, call->result, err) == IL_OK) return IL_OK;
    il_error_locate(err, model->location);
    return il_error_prefix(err, "model \"%s\"", model->name);
}

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    bool *selected = NULL;
    IL_TRY(il_call_selection(call, &selected, err));
    IL_TRY(il_call_existing_environment(call, "environment", &environment, err));
    IL_TRY(il_call_engines(call, err));
    const size_t engines = call->config->engines.count;
    il_connection **connections = IL_NEW_ARRAY(call->arena, il_connection *, engines);
    call->result = il_list(call->arena);
    il_error failure = {0};
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (!selected[i] || !*model->checks_digest) continue;
        const il_status status = check_model(call, environment, model, connections, &failure);
        il_error_append(err, &failure);
        if (status != IL_OK && (status == IL_ECANCELLED || !connections[model->engine->index]))
            break;
    }
    for (size_t i = 0; i < engines; i++) il_disconnect(connections[i]);
    il_redact_value(call->config, call->result);
    il_check_results_store(call->state, environment->name, call->result, &failure);
    return il_error_append(err, &failure);
}

const il_operation il_op_checks_run = {
    .name = "checks_run",
    .summary = "Run the checks against what is published",
    .shape = "[{" IL_CHECK_FIELDS ", status: string}]",
    .effect = IL_READS_WAREHOUSE,
    .options = (const il_option *const[]){&il_option_environment, &il_option_select,
                                          &il_option_exclude, &il_option_var, NULL},
    .run = run,
};
