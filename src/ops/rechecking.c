#include "ops/rechecking.h"

#include "exec/redact.h"
#include "ops/alerts.h"
#include "ops/deployed.h"
#include "ops/findings.h"

static il_status check_model(il_call *call, const il_environment *environment,
                             const il_model *model, il_check_scope scope,
                             il_connection **connections, il_error *err) {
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
    const il_checking checking = {call->arena, *connection, call->cancel, &compiler, model, scope};
    if (il_checks_run(&checking, call->result, err) == IL_OK) return IL_OK;
    il_error_locate(err, model->location);
    return il_error_prefix(err, "model \"%s\"", model->name);
}

/* The results of the other checks stay. Gives those of the models in which a status has moved. */
static il_status merge_results(il_call *call, const char *environment, il_value **merged,
                               il_error *err) {
    il_value *known = NULL;
    il_map fresh = il_map_new(call->arena), moved = il_map_new(call->arena);
    IL_TRY(
        il_check_results_load(call->state, call->arena, environment, IL_OF_PUBLISHED, &known, err));
    for (size_t i = 0; i < il_size(call->result); i++) {
        const il_value *result = il_at(call->result, i);
        il_map_put(&fresh,
                   il_format(call->arena, "%s %s", il_get_string(result, "model"),
                             il_get_string(result, "name")),
                   result);
    }
    for (size_t i = 0; i < il_size(known); i++) {
        const il_value *old = il_at(known, i);
        const char *model = il_get_string(old, "model");
        il_value *result =
            il_map_get(&fresh, il_format(call->arena, "%s %s", model, il_get_string(old, "name")));
        if (result && !il_equal(il_get_string(result, "status"), il_get_string(old, "status")))
            il_map_put(&moved, model, model);
        if (result)
            known->members.items[i].value = result;
        else
            known->members.items[i].value->members.count--; /* its "checked_at" */
    }
    *merged = il_list(call->arena);
    for (size_t i = 0; i < il_size(known); i++)
        if (il_map_get(&moved, il_get_string(il_at(known, i), "model")))
            il_add(*merged, il_at(known, i));
    return IL_OK;
}

static il_status store_results(il_call *call, const il_environment *environment,
                               il_check_scope scope, il_error *err) {
    il_value *results = call->result;
    il_alarms alarms = {0};
    il_redact_value(call->config, results);
    il_alarms_of_checks(call->arena, results, &alarms);
    il_alert(call, environment->name, 0, alarms);
    if (scope != IL_CHECKS_ALL) IL_TRY(merge_results(call, environment->name, &results, err));
    return il_findings_store(call, call->project, environment, true, results, err);
}

il_status il_recheck(il_call *call, const il_environment *environment, const bool *selected,
                     il_check_scope scope, il_error *err) {
    IL_TRY(il_call_engines(call, err));
    const size_t engines = call->config->engines.count;
    il_connection **connections = IL_NEW_ARRAY(call->arena, il_connection *, engines);
    call->result = il_list(call->arena);
    il_error failure = {0};
    for (size_t i = 0; i < call->project->models.count; i++) {
        const il_model *model = call->project->models.items[i];
        if (!selected[i] || !*model->checks_digest) continue;
        const il_status status =
            check_model(call, environment, model, scope, connections, &failure);
        il_error_append(err, &failure);
        if (status != IL_OK && (status == IL_ECANCELLED || !connections[model->engine->index]))
            break;
    }
    for (size_t i = 0; i < engines; i++) il_disconnect(connections[i]);
    if (!il_cancelled(call->cancel)) store_results(call, environment, scope, &failure);
    return il_error_append(err, &failure);
}
