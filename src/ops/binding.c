#include "ops/binding.h"

#include <string.h>

#include "engine/catalog.h"
#include "exec/checks.h"
#include "ops/binding_pool.h"

static void leave_unchecked(il_validation *work, const il_model *model, const char *reason) {
    il_value *item = il_add_object(work->unchecked);
    il_put_string(item, "model", model->name);
    il_put_string(item, "reason", reason);
}

static void reject(il_validation *work, const il_model *model, il_error *failure) {
    il_error_locate(failure, model->location);
    il_error_prefix(failure, "model \"%s\"", model->name);
    il_error_append(work->errors, failure);
    il_add_string(work->invalid, model->name);
    il_stand_in_for(work, model)->origin = il_format(work->arena, "%s has an error", model->name);
    il_stand_in_for(work, model)->rejected = true;
}

/* Only DuckDB's parser knows for certain, and it says so when such a query is to be a view. */
static bool pivots_on_data(il_binding_session *at, const il_model *model) {
    const il_query *query = model->query.parsed;
    if (!at->engine->dialect->syntax.pivot_statements ||
        !strcasestr(query->text->buf.text, "pivot"))
        return false;
    il_error refusal = {0};
    bool refused = il_executef(at->connection, &refusal, "EXPLAIN CREATE TEMPORARY VIEW v AS %Q",
                               query->text) != IL_OK &&
                   strstr(refusal.message, "cannot be used in views");
    if (refused && model->materialise == IL_MATERIALISE_VIEW) reject(at->work, model, &refusal);
    il_error_clear(&refusal);
    return refused;
}

static bool is_certain(const il_error *failure, const il_stand_in *input) {
    static const char *const unknown_names[] = {"not found in FROM clause", "have a column named",
                                                "UNRESOLVED_COLUMN", "' cannot be resolved",
                                                "invalid identifier"};
    const il_doubt level = input->doubt;
    for (size_t i = 0; input->named && i < IL_COUNT(unknown_names); i++)
        if (strstr(failure->message, unknown_names[i])) return true;
    if (input->named && il_starts_with(failure->message, "column ") &&
        strstr(failure->message, " does not exist"))
        return true;
    /* What no further column would mend, as the engines word it. */
    static const char *const mismatches[] = {
        "No function matches",     "Function with name",     "Cannot compare values",
        "operator does not exist", ") does not exist",       "DATATYPE_MISMATCH",
        "UNRESOLVED_ROUTINE",      "Cannot apply operator",  "Unexpected parameters",
        "not registered",          "Invalid argument types", "Unknown function"};
    if (level == IL_SURE || strcasestr(failure->message, "syntax error") ||
        strstr(failure->message, "mismatched input"))
        return true;
    for (size_t i = 0; level == IL_INCOMPLETE && i < IL_COUNT(mismatches); i++)
        if (strstr(failure->message, mismatches[i])) return true;
    return false;
}

static void bind_model(il_binding_session *at, const il_model *model) {
    il_validation *work = at->work;
    const il_stand_in input = il_weakest_input(work, model);
    const il_rehearsal rehearsal = il_stand_ins_rehearsal(at);
    il_stand_in *own = il_stand_in_for(work, model);
    il_error failure = {0};
    if (il_rehearse_empty(&rehearsal, model, &failure) == IL_OK) {
        own->tables[at->engine->index] = rehearsal.target;
        const bool lists_columns = !work->graph.lineages[model->index].output->loose;
        own->doubt = input.doubt == IL_INCOMPLETE && lists_columns ? IL_SURE : input.doubt;
        own->origin = own->doubt == IL_SURE ? NULL : input.origin;
        own->bound = true;
        own->named = input.named;
    } else if (work->scratch && model->deliveries.count &&
               strstr(failure.message, "No files found")) {
        own->origin =
            il_format(work->arena, "%s has yet to deliver", model->deliveries.items[0]->name);
        leave_unchecked(work, model, own->origin);
    } else if (is_certain(&failure, &input)) {
        if (failure.status == IL_EENGINE)
            il_model_hint_reference(work->call->project, model, &failure);
        if (input.origin && input.doubt != IL_UNKNOWN && !failure.detail)
            il_detail(&failure, "%s", input.origin);
        reject(work, model, &failure);
    } else if (input.doubt == IL_UNKNOWN) {
        leave_unchecked(work, model, own->origin = input.origin);
    } else {
        leave_unchecked(
            work, model,
            il_format(work->arena, "%s, and as things stand: %s", input.origin, failure.message));
    }
    il_error_clear(&failure);
}

static void examine(il_validation *work, const il_model *model) {
    il_binding_session *at = il_stand_ins_reach(work, model->engine);
    if (!at) {
        leave_unchecked(work, model, "its engine cannot be reached");
        return;
    }
    const il_stand_in *own = il_stand_in_for(work, model);
    const char *obstacle = model->language == IL_LANGUAGE_PYTHON ? "Python is not run"
                           : pivots_on_data(at, model) ? "a PIVOT takes its columns from the data"
                                                       : NULL;
    if (work->scratch && model->unobservable && model->query.parsed &&
        strstr(model->query.parsed->text->buf.text, "://"))
        obstacle = "it may read from the network";
    if (!obstacle) bind_model(at, model);
    if (!own->bound) il_stand_in_assume(at, model);
    if (obstacle && !own->rejected)
        leave_unchecked(
            work, model,
            il_format(work->arena, "%s; %s", obstacle,
                      own->doubt == IL_UNKNOWN
                          ? "declare `columns` or apply it, and its readers can be checked"
                          : own->origin));
}

/* Whether the `checks`, and the contract if asked for, can run. With no rows, a check that runs and
 * fails is not at fault. */
static bool checks_bind(il_binding_session *at, const il_model *model, const il_check *checks,
                        size_t count, bool with_contract, il_error *err) {
    il_validation *work = at->work;
    il_model subject = *model;
    memset(&subject.checks, 0, sizeof subject.checks);
    for (size_t i = 0; i < count; i++) {
        il_check blocking = checks[i];
        blocking.severity = IL_SEVERITY_ERROR;
        if (blocking.type != IL_CHECK_PYTHON) IL_PUSH(work->arena, subject.checks, blocking);
    }
    if (!with_contract) subject.columns.count = 0;

    const il_rehearsal rehearsal = il_stand_ins_rehearsal(at);
    const il_checking checking = {work->arena,         at->connection, work->call->cancel,
                                  &rehearsal.compiler, &subject,       IL_CHECKS_ALL};
    il_value *results = il_list(work->arena);
    il_error failure = {0};
    const bool passes = il_checks_run(&checking, results, &failure) == IL_OK;
    bool binds = passes || il_size(results);
    for (size_t i = 0; !passes && i < il_size(results); i++) {
        const char *status = il_get_string(il_at(results, i), "status");
        const bool is_contract = subject.columns.count && !i;
        binds &= il_equal(status, "passed") || (!is_contract && il_equal(status, "failed"));
    }
    if (!binds && err) il_error_append(err, &failure);
    il_error_clear(&failure);
    return binds;
}

static void examine_checks(il_validation *work, const il_model *model) {
    il_binding_session *at = &work->sessions[model->engine->index];
    const il_stand_in *own = il_stand_in_for(work, model);
    if (!own->bound) return;
    const bool sure = own->doubt == IL_SURE;
    if (own->named && !sure) { /* it was bound against names without their types */
        leave_unchecked(work, model, own->origin);
        return;
    }
    size_t count = sure ? model->checks.count : 0;
    for (size_t i = 0; i < model->check_upstreams.count; i++)
        if (il_stand_in_for(work, model->check_upstreams.items[i])->doubt != IL_SURE) count = 0;
    /* Together they share their statements. If that fails, each is tried alone for its error. */
    bool valid = !sure || checks_bind(at, model, model->checks.items, count, true, NULL);
    if (!valid) {
        valid = checks_bind(at, model, NULL, 0, true, work->errors);
        for (size_t i = 0; i < count; i++)
            valid &= checks_bind(at, model, &model->checks.items[i], 1, false, work->errors);
    }
    il_add_string(valid ? work->valid : work->invalid, model->name);
}

void il_bind_models(il_validation *work, bool *wanted) {
    const il_models models = work->call->project->models;
    for (size_t i = models.count; i--;) {
        const il_model *model = models.items[i];
        for (size_t j = 0; wanted[i] && j < model->upstreams.count; j++)
            wanted[model->upstreams.items[j]->index] = true;
        for (size_t j = 0; wanted[i] && j < model->check_upstreams.count; j++)
            wanted[model->check_upstreams.items[j]->index] = true;
    }
    work->graph = il_trace_columns(work->arena, work->call->project, wanted);
    il_binding_pool_prepare(work, wanted);
    il_stand_ins_for_streams(work);
    il_binding_pool_run(work, wanted, examine);
    il_binding_pool_run(work, wanted, examine_checks);
}

il_validation il_validation_open(il_call *call, il_environment *environment, il_error *errors) {
    il_arena *arena = call->arena;
    return (il_validation){call,
                           arena,
                           il_engines_open(call->config, call->host, IL_READ_WRITE),
                           IL_NEW_ARRAY(arena, il_binding_session, call->config->engines.count),
                           environment,
                           .stand_ins = il_map_new(arena),
                           .streams = il_map_new(arena),
                           .valid = il_list(arena),
                           .invalid = il_list(arena),
                           .unchecked = il_list(arena),
                           .errors = errors};
}

void il_validation_close(il_validation *work) {
    if (work->sharing) il_shared_scratch_close(work->sharing->connection, &work->shared_scratch);
    for (size_t i = 0; i < work->call->config->engines.count; i++)
        il_disconnect(work->sessions[i].connection);
    il_engines_close(work->servers);
}
