/* The published models' schedules, with their last and next firings. */
#include "base/clock.h"
#include "ops/operation.h"
#include "ops/triggers.h"

static void describe(il_value *value, const il_timer *timer) {
    const il_schedule *schedule = timer->model->schedule;
    il_arena *arena = value->arena;
    il_put_string(value, "model", timer->model->name);
    il_put_string(value, "kind", il_schedule_kind_name(schedule->kind));
    il_put_string(value, "expression",
                  schedule->kind != IL_BY_INTERVAL ? schedule->text
                                                   : il_duration_format(arena, schedule->every));
    il_put_string(value, "timezone", schedule->timezone);
    il_put_string(value, "next_fire",
                  timer->next == INT64_MAX ? NULL : il_time_format(arena, timer->next));
    il_put_string(value, "last_fired",
                  timer->fired.instant ? il_time_format(arena, timer->fired.instant) : NULL);
}

static il_status run(il_call *call, il_error *err) {
    il_environment *environment = NULL;
    il_timers timers;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_call_environment(call, &environment, err));
    IL_TRY(il_timers_load(call->state, call->arena,
                          il_published_models(call->arena, call->project, environment),
                          environment->name, &timers, err));
    call->result = il_list(call->arena);
    for (size_t i = 0; i < timers.count; i++)
        describe(il_add_object(call->result), &timers.items[i]);
    return IL_OK;
}

const il_operation il_op_schedules = {
    .name = "schedules",
    .summary = "List the schedules",
    .shape = "[{model: string, kind: string, expression: string, timezone: string or null, "
             "next_fire: string or null, last_fired: string or null}]",
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&il_option_environment, NULL},
    .run = run,
};
