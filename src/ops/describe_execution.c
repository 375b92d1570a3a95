/* What a deployment did, as values. */
#include "base/clock.h"
#include "ops/deploy.h"

static const char *list_for(const il_execution *execution, const il_task *task) {
    if (task->outcome == IL_SUCCEEDED && !task->is_sound && execution->has_published)
        return "skipped";
    if (task->outcome != IL_SUCCEEDED) return task->outcome == IL_FAILED ? "failed" : "skipped";
    switch (task->step->action) {
    case IL_ACTION_BUILD:
    case IL_ACTION_UPDATE:
    case IL_ACTION_DELIVER: return "built";
    case IL_ACTION_REUSE:
    case IL_ACTION_KEEP: return "reused";
    case IL_ACTION_NOTHING: return "unchanged";
    default: return NULL;
    }
}

static void describe_task(il_value *value, const il_task *task) {
    il_put_string(value, "name", task->step->model->name);
    il_put_string(value, "action", il_action_name(task->step->action));
    il_put_string(value, "status", il_outcome_name(task->outcome));
    if (task->outcome == IL_SKIPPED) return;
    il_put_float(value, "offset", il_seconds(task->started));
    il_put_float(value, "seconds", il_seconds(task->duration));
    if (il_task_has_rows(task)) il_put_row_counts(value, task->rows);
    if (task->outcome == IL_FAILED)
        il_put(value, "error", il_error_to_value(value->arena, &task->error));
}

il_value *il_describe_execution(il_value *result, const il_execution *execution) {
    static const char *const lists[] = {"built", "reused", "unchanged", "failed", "skipped"};
    const il_plan *plan = execution->plan;
    for (size_t i = 0; i < IL_COUNT(lists); i++) il_put_list(result, lists[i]);
    il_value *removed = il_put_list(result, "removed"),
             *delivered = il_put_list(result, "delivered");
    il_value *rows = il_put_object(result, "rows"), *timings = il_put_object(result, "timings");
    il_value *windows = il_put_object(result, "windows");
    il_value *report = il_object(result->arena), *models = il_put_list(report, "models");
    il_value *checks = il_put(result, "checks", il_put_list(report, "checks"));
    for (size_t i = 0; execution->tasks && i < plan->count; i++) {
        const il_task *task = &execution->tasks[i];
        const char *name = task->step->model->name;
        if (!task->reports) continue;
        describe_task(il_add_object(models), task);
        if (list_for(execution, task))
            il_add_string(il_get(result, list_for(execution, task)), name);
        if (task->wrote && task->step->action == IL_ACTION_DELIVER) il_add_string(delivered, name);
        if (il_task_has_rows(task)) il_put_row_counts(il_put_object(rows, name), task->rows);
        if (task->wrote && task->windows) il_put(windows, name, task->windows);
        if (task->wrote) il_put_float(timings, name, il_seconds(task->duration));
        for (size_t j = 0; j < il_size(task->checks); j++) il_add(checks, il_at(task->checks, j));
    }
    const bool published = execution->tasks && execution->published != plan->request.environment;
    for (size_t i = 0; published && i < plan->removals.count; i++)
        if (!il_environment_entry(execution->published, plan->removals.items[i].entry->model))
            il_add_string(removed, plan->removals.items[i].entry->model);
    return report;
}
