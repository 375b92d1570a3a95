#include "exec/late.h"

#include "base/json.h"
#include "exec/content.h"
#include "exec/observe.h"
#include "exec/probe.h"
#include "plan/overdue.h"
#include "plan/revisions.h"
#include "sql/phrases.h"

static il_route_list routes_of(il_arena *arena, const il_routes *routes, const il_step *step) {
    il_route *own = routes->own[step->model->index];
    if (!own) return routes->probed[step->model->index];
    il_route_list list = {0};
    IL_PUSH(arena, list, own);
    return list;
}

static void read_lead(const il_execution *execution, const il_lead *lead, bool before,
                      il_readings readings) {
    if (lead->kind == IL_LEAD_MODEL && !il_get(readings.models, lead->name))
        il_put_string(readings.models, lead->name,
                      before ? lead->route->step->version_before : lead->route->step->version);
    if (lead->kind == IL_LEAD_STREAM && !il_get(readings.streams, lead->name))
        il_put_string(readings.streams, lead->name,
                      il_map_get(execution->stream_versions, lead->name));
    for (size_t i = 0; i < lead->patterns.count; i++)
        if (!il_get(readings.files, lead->patterns.items[i]))
            il_put(readings.files, lead->patterns.items[i],
                   il_observe_files(readings.files->arena, execution->host->root,
                                    lead->patterns.items[i]));
}

/* With `before`, the models are as they were when the run began. */
static il_readings take_readings(il_arena *arena, const il_execution *execution,
                                 const il_step *step, bool before) {
    const il_route_list routes = routes_of(arena, execution->routes, step);
    const il_readings readings = il_readings_new(arena);
    for (size_t i = 0; i < routes.count; i++)
        for (size_t j = 0; j < routes.items[i]->leads.count; j++)
            read_lead(execution, &routes.items[i]->leads.items[j], before, readings);
    return readings;
}

static bool is_verified(const il_plan *plan, const il_step *step) {
    const il_plan_request *request = &plan->request;
    return request->repairs && request->repairs[step->model->index].verified &&
           request->roles[step->model->index] == IL_SELECTED;
}

void il_late_prepare(il_execution *execution, il_changes *changes) {
    il_arena *arena = execution->warehouse->arena;
    const il_plan *plan = execution->plan;
    execution->routes = il_routes_find(plan);
    for (size_t i = 0; i < plan->count; i++) {
        const il_step *step = &plan->steps[i];
        il_build *build = step->entry ? step->entry->build : NULL;
        if (!build || !il_routes_need_readings(execution->routes, step)) continue;
        const bool lacks = !build->readings && step->was_current;
        if (!lacks && !is_verified(plan, step)) continue;
        const char *readings =
            il_readings_format(arena, take_readings(arena, execution, step, true));
        if (lacks) {
            build->readings = readings;
            il_changes_build(changes, build);
        }
        if (is_verified(plan, step)) execution->tasks[i].verified_readings = readings;
    }
}

const char *il_late_readings(il_work *work) {
    if (!il_routes_need_readings(work->execution->routes, work->step)) return NULL;
    if (!work->late.now.models)
        work->late.now = take_readings(work->arena, work->execution, work->step, false);
    return il_execution_keep(work->execution, il_readings_format(work->arena, work->late.now));
}

static il_lateness follow_files(il_work *work, const il_lead *lead, il_readings then) {
    il_arena *arena = work->arena;
    il_lateness found = {0};
    for (size_t i = 0; i < lead->patterns.count; i++) {
        const char *pattern = lead->patterns.items[i];
        const il_value *old = il_get(then.files, pattern),
                       *new = il_get(work->late.now.files, pattern);
        if (!old || !il_size(new))
            return (il_lateness){.doubt = il_format(arena, "%s may have changed", pattern)};
        il_map digests = il_map_new_exact(arena);
        il_strings added = {0};
        size_t unchanged = 0;
        for (size_t j = 0; j < il_size(old); j++)
            il_map_put(&digests, old->members.items[j].key, il_text(il_at(old, j)));
        for (size_t j = 0; j < il_size(new); j++) {
            const char *digest = il_map_get(&digests, new->members.items[j].key);
            if (!digest) IL_PUSH(arena, added, new->members.items[j].key);
            unchanged += il_equal(digest, il_text(il_at(new, j)));
        }
        if (unchanged < il_size(old)) found.doubt = il_format(arena, "%s changed", pattern);
        if (added.count) il_lateness_add(arena, &found, il_probe_files(work, lead, added));
    }
    return found;
}

static il_lateness follow_stream(il_work *work, const il_lead *lead, il_readings then) {
    const int64_t stamp = il_get_int(then.streams, lead->name, 0);
    if (stamp == il_get_int(work->late.now.streams, lead->name, 0)) return (il_lateness){0};
    return il_probe_stream(work, lead, stamp);
}

static il_lateness follow_model(il_work *work, const il_lead *lead, il_readings then) {
    il_execution *execution = work->execution;
    pthread_mutex_lock(&execution->lock);
    const il_lateness found =
        il_revisions_between(work->arena, execution->warehouse->records, lead->route,
                             il_get_string(then.models, lead->name), lead->route->step->version);
    pthread_mutex_unlock(&execution->lock);
    return found;
}

static il_lateness follow_lead(il_work *work, const il_lead *lead, il_readings then) {
    switch (lead->kind) {
    case IL_LEAD_MODEL: return follow_model(work, lead, then);
    case IL_LEAD_FILES: return follow_files(work, lead, then);
    case IL_LEAD_STREAM: return follow_stream(work, lead, then);
    default:
        return (il_lateness){
            .doubt =
                il_format(work->arena, "what %s reads from outside may have changed", lead->name),
            .is_unobserved = true};
    }
}

static il_lateness follow_route(il_work *work, const il_route *route, il_readings then) {
    il_lateness sum = {0};
    for (size_t i = 0; i < route->leads.count; i++)
        il_lateness_add(work->arena, &sum, follow_lead(work, &route->leads.items[i], then));
    return sum;
}

/* The build whose rows the step's next ones follow on, or NULL. */
static const il_build *earlier_build(const il_step *step) {
    if (step->past) return step->past;
    if (step->build || il_model_accumulates(step->model)) return step->build;
    return step->entry ? step->entry->build : NULL;
}

static void survey_windows(il_work *work, const il_route *route, const il_build *earlier) {
    const char *verified = work->task->verified_readings;
    const il_build *known = verified ? &(il_build){.readings = verified} : earlier;
    il_lateness *found = &work->late.windows;
    *found = follow_route(work, route, il_readings_of(work->arena, known));
    if (verified) {
        /* Whatever cannot be observed has just been compared. */
        if (il_equal(verified, il_readings_format(work->arena, work->late.now)))
            found->doubt = NULL;
        return;
    }
    const il_coverage coverage = il_storage_coverage(work->arena, earlier->storage);
    if (coverage.is_untracked && !found->doubt) found->doubt = coverage.doubt;
    /* History that is carried over a change is not to be computed again. */
    if (found->untraced && work->step->past && work->step->change != IL_UNCHANGED) {
        found->untraced = false;
        if (!found->doubt) found->doubt = "an upstream was built anew";
    }
}

static void survey_replacement(il_work *work, il_route_list routes, const il_build *earlier) {
    const il_readings then = il_readings_of(work->arena, earlier);
    const bool redefined = !il_equal(earlier->fingerprint, work->step->fingerprint);
    const bool rewritten = !il_equal(earlier->helpers, work->model->python.helpers);
    /* Another definition can give other rows for the same input, so nothing is noted of it. */
    if (redefined || rewritten) return;
    work->late.passed_on = IL_NEW_ARRAY(work->arena, il_lateness, routes.count);
    for (size_t i = 0; i < routes.count; i++)
        work->late.passed_on[i] = follow_route(work, routes.items[i], then);
}

il_status il_late_survey(il_work *work, il_error *err) {
    const il_routes *routes = work->execution->routes;
    const size_t index = work->model->index;
    const il_build *earlier = earlier_build(work->step);
    work->late.earlier = earlier ? *earlier : (il_build){0};
    work->late.parent = earlier ? earlier->storage->version : NULL;
    if (!il_routes_need_readings(routes, work->step)) return IL_OK;
    /* Taken before the rows are read, so that a file which comes in between is new next time. */
    work->late.now = take_readings(work->arena, work->execution, work->step, false);
    if (earlier && routes->own[index])
        survey_windows(work, routes->own[index], earlier);
    else if (earlier)
        survey_replacement(work, routes->probed[index], earlier);
    return il_cancel_check(work->cancel, err);
}

void il_late_instruct(const il_work *work, il_write *write) {
    const il_routes *routes = work->execution->routes;
    const il_route *own = routes->own[work->model->index];
    const il_route_list probed = routes->probed[work->model->index];
    write->late = work->late.windows;
    write->may_forget = own && own->may_forget;
    if (own && own->carries_forward && write->windows.restate) write->windows.has_end = false;
    write->traces_changes = probed.count && il_model_accumulates(work->model);
    for (size_t i = 0; i < probed.count; i++) {
        const il_strings columns = probed.items[i]->probe.rule->columns;
        for (size_t j = 0; j < columns.count; j++)
            IL_PUSH(work->arena, write->traced_columns, columns.items[j]);
    }
}

static il_value *probe_write(il_work *work, const il_write *write, il_route_list routes) {
    const char *doubt = il_format(work->arena, "%s changed", work->model->name);
    il_value *changes = il_object(work->arena);
    for (size_t i = 0; (write->changed_rows || !write->changed) && i < routes.count; i++) {
        const il_probe *probe = &routes.items[i]->probe;
        il_revision_note(changes, probe,
                         write->changed ? il_probe_rows(work, work->model->engine,
                                                        write->changed_rows, probe, doubt)
                                        : (il_lateness){0});
    }
    return changes;
}

/* Sets `*rows` to the rows that only one of the two tables has, or to NULL if there are none. */
static il_status find_difference(il_work *work, const il_table *old, const il_table *fresh,
                                 const il_sql **rows, il_error *err) {
    const il_dialect *dialect = work->model->engine->dialect;
    const il_sql *before = il_sql_format(work->arena, dialect, "SELECT * FROM %T", old),
                 *after = il_sql_format(work->arena, dialect, "SELECT * FROM %T", fresh);
    il_connection *connection = NULL;
    il_columns columns = {0};
    bool same = false;
    IL_TRY(il_work_connect(work, work->model->engine, &connection, err));
    IL_TRY(il_describe_table(connection, work->arena, fresh, &columns, err));
    IL_TRY(il_same_content(connection, work->arena, before, after, columns, false, &same, err));
    il_sql *names = il_sql_new(work->arena, dialect);
    for (size_t i = 0; i < columns.count; i++)
        il_sql_append(names, i ? ", %I" : "%I", columns.items[i].name);
    *rows = same ? NULL
                 : il_sql_format(work->arena, dialect, "(%Q) UNION ALL (%Q)",
                                 il_phrase_except_all(before, after, names),
                                 il_phrase_except_all(after, before, names));
    return IL_OK;
}

/* Ties can fall differently in windows that no changed input reaches, so the tables themselves are
 * compared. Not after a change that is to reopen nothing: the difference would include it. */
static void probe_difference(il_work *work, const il_storage *storage, il_route_list routes) {
    const char *doubt = il_format(work->arena, "%s changed", work->model->name);
    il_lateness *found = work->late.passed_on;
    bool wanted = false;
    for (size_t i = 0; i < routes.count; i++) wanted |= !found[i].doubt;
    if (!wanted || !il_step_may_vary(work->arena, work->execution->plan, work->step)) return;
    const il_sql *rows = NULL;
    il_error refusal = {0};
    const bool compared = find_difference(work, &work->late.earlier.storage->table, &storage->table,
                                          &rows, &refusal) == IL_OK;
    il_error_clear(&refusal);
    for (size_t i = 0; i < routes.count; i++) {
        if (found[i].doubt) continue;
        found[i] = (il_lateness){.untraced = !compared};
        if (!rows) continue;
        found[i] = il_probe_rows(work, work->model->engine, rows, &routes.items[i]->probe, doubt);
        /* EXCEPT takes 30 days for a month, and 'a' for 'A' under a collation. */
        found[i].untraced |= !found[i].periods.count && !found[i].doubt;
    }
}

static il_value *pass_on(il_work *work, const il_storage *storage, il_route_list routes) {
    il_value *changes = il_object(work->arena);
    if (!work->late.passed_on) return changes;
    probe_difference(work, storage, routes);
    for (size_t i = 0; i < routes.count; i++)
        il_revision_note(changes, &routes.items[i]->probe, work->late.passed_on[i]);
    return changes;
}

void il_late_record(il_work *work, const il_write *write, const il_storage *storage) {
    il_execution *execution = work->execution;
    const il_route_list routes = execution->routes->probed[work->model->index];
    const char *parent = work->late.parent;
    if (!routes.count || !parent || il_equal(parent, storage->version)) return;
    const il_value *changes = il_model_accumulates(work->model) ? probe_write(work, write, routes)
                                                                : pass_on(work, storage, routes);
    const il_revision revision = {storage->version, parent,
                                  il_execution_keep(execution, il_json(work->arena, changes))};
    pthread_mutex_lock(&execution->lock);
    il_records_add_revision(execution->warehouse->arena, execution->warehouse->records, revision);
    work->task->revision = revision;
    pthread_mutex_unlock(&execution->lock);
}

void il_late_explain_failures(il_execution *execution) {
    const il_plan *plan = execution->plan;
    il_arena *arena = execution->warehouse->arena;
    const char *flag = il_plan_in_production(plan)
                           ? ""
                           : il_format(arena, " -e %s", plan->request.environment->name);
    const char **doubted = IL_NEW_ARRAY(arena, const char *, plan->count); /* an ancestor of each */
    bool *has_doubt = IL_NEW_ARRAY(arena, bool, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        const il_models upstreams = plan->steps[i].model->upstreams;
        for (size_t j = 0; !doubted[i] && j < upstreams.count; j++) {
            const il_model *upstream = upstreams.items[j];
            doubted[i] = doubted[upstream->index];
            if (!doubted[i] && has_doubt[upstream->index]) doubted[i] = upstream->name;
        }
        has_doubt[i] = il_step_doubts(arena, &plan->steps[i]).doubted.count;
        il_error *error = &execution->tasks[i].error;
        if (!doubted[i] || (error->status != IL_EDATA && error->status != IL_ECHECK)) continue;
        il_hint(error,
                "the cause may be old windows of %s, which `interlace verify%s` compares with "
                "their source%s%s",
                doubted[i], flag, error->hint ? "; otherwise " : "",
                error->hint ? error->hint : "");
    }
}
