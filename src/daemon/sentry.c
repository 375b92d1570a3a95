/* Notices what happens outside the daemon. */
#include "daemon/duties.h"
#include "daemon/job.h"
#include "daemon/troubles.h"
#include "ops/conditions.h"
#include "ops/rechecking.h"

static const int64_t MINUTE = 60 * IL_SECOND;
static const char SCHEDULE[] = "the schedule of ", LOOK[] = "the look at schedules and freshness";

/* Returns whether the state answers. */
static bool try_databases(il_daemon *daemon, il_arena *arena) {
    const il_config *config = daemon->opened->config;
    il_error err = {0};
    il_state *state = NULL;
    il_rows rows;
    if (il_daemon_borrow_state(daemon, &state, &err) == IL_OK)
        il_daemon_return_state(daemon, il_state_query(state, arena, &rows, &err, "SELECT 1"));
    const bool has_state = err.status == IL_OK;
    il_trouble_note(daemon, "the state", true, &err);
    for (size_t i = 0; i < config->engines.count; i++) {
        const il_engine_config *engine = config->engines.items[i];
        if (!il_engine_is_in_use(daemon->options.workspace->engines, engine)) continue;
        il_engine_ping(daemon->options.workspace->engines, engine, daemon->options.stop, &err);
        il_trouble_note(daemon, il_format(arena, "the engine %s", engine->name), true, &err);
    }
    return has_state;
}

/* The look at conditions or ages, as a call that the daemon's end can interrupt. */
typedef struct patrol {
    il_job job; /* first, and its call leads back here */
    il_daemon *daemon;
    bool checks_ages, awaits_files;
} patrol;

static bool waits_for_condition(const il_model *model) {
    return model->schedule && model->schedule->kind > IL_BY_INTERVAL &&
           model->schedule->kind != IL_BY_WEBHOOK;
}

/* The shortest `max_age` of the model, or INT64_MAX. */
static int64_t shortest_age(const il_model *model) {
    int64_t age = INT64_MAX;
    for (size_t i = 0; i < model->checks.count; i++)
        if (model->checks.items[i].type == IL_CHECK_FRESHNESS &&
            model->checks.items[i].max_age < age)
            age = model->checks.items[i].max_age;
    return age;
}

static il_status fire_if_due(il_daemon *daemon, il_conditions *conditions, const il_model *model,
                             il_error *err) {
    il_call *call = conditions->call;
    il_trigger_mark seen = {0};
    IL_TRY(il_condition_look(conditions, model, &seen, err));
    if (!seen.name) return IL_OK;
    IL_TRY(il_daemon_enqueue(
        daemon, call->arena, (il_models){&model, 1}, il_schedule_kind_name(model->schedule->kind),
        &(il_trigger_mark){il_schedule_mark(call->arena, model), il_now()}, err));
    return il_trigger_mark_store(call->state, daemon->options.environment, &seen, err);
}

static il_status go_on_patrol(il_call *call, il_error *err) {
    patrol *self = (patrol *)((char *)call - offsetof(il_job, call));
    il_daemon *daemon = self->daemon;
    const il_models models = call->project->models;
    bool *ages = IL_NEW_ARRAY(call->arena, bool, models.count);
    il_conditions conditions;
    il_error failure = {0};
    IL_TRY(il_call_edit_state(call, err));
    IL_TRY(il_conditions_open(call, &conditions, err));
    for (size_t i = 0; i < models.count; i++) {
        const il_model *model = models.items[i];
        if (!il_environment_entry(conditions.environment, model->name)) continue;
        ages[i] = shortest_age(model) < INT64_MAX;
        if (!waits_for_condition(model) || !daemon->options.fires_schedules) continue;
        fire_if_due(daemon, &conditions, model, &failure);
        il_trouble_note(daemon, il_format(call->arena, "%s%s", SCHEDULE, model->name), false,
                        &failure);
    }
    self->awaits_files = conditions.awaits_files;
    if (!self->checks_ages) return IL_OK;
    /* The results say which have failed. */
    if (il_recheck(call, conditions.environment, ages, IL_CHECKS_OF_AGE, err) == IL_ECHECK)
        il_error_clear(err);
    return err->status;
}

static int64_t look_around(il_sentry *sentry, il_arena *arena) {
    static const il_option *const options[] = {&il_option_environment, NULL};
    static const il_operation looking = {
        .name = "look", .effect = IL_READS_WAREHOUSE, .options = options, .run = go_on_patrol};
    il_daemon *daemon = sentry->daemon;
    il_snapshot *snapshot = il_daemon_snapshot(daemon);
    il_strings waiting = {0};
    int64_t age = INT64_MAX, pause = daemon->options.interval;
    for (size_t i = 0; i < snapshot->published.count; i++) {
        const il_model *model = snapshot->published.items[i];
        if (waits_for_condition(model))
            IL_PUSH(arena, waiting, il_format(arena, "%s%s", SCHEDULE, model->name));
        if (shortest_age(model) < age) age = shortest_age(model);
    }
    il_snapshot_release(snapshot);
    il_troubles_retire(daemon, SCHEDULE, waiting);
    if (!waiting.count && age == INT64_MAX) il_troubles_retire(daemon, LOOK, waiting);
    il_value *request = il_object(arena);
    il_put_string(request, "environment", daemon->options.environment);
    patrol this = {{.call = {.arena = arena, .request = request, .events = daemon->options.log}},
                   daemon,
                   age < INT64_MAX && il_monotonic() >= sentry->next_ages};
    if (this.checks_ages)
        sentry->next_ages = il_monotonic() + (age / 4 < MINUTE ? age / 4 : MINUTE);
    if (!waiting.count && !this.checks_ages) return pause;
    il_error err = {0};
    il_job_perform(daemon, &this.job, &looking, &err);
    /* A look without the ages says nothing of whether they can be looked at. */
    if (err.status || this.checks_ages || age == INT64_MAX)
        il_trouble_note(daemon, LOOK, false, &err);
    return this.awaits_files && pause > IL_SECOND ? IL_SECOND : pause;
}

int64_t il_sentry_step(void *context) {
    il_sentry *sentry = context;
    il_daemon *daemon = sentry->daemon;
    int64_t pause = daemon->options.interval;
    if (!daemon->ready || daemon->draining) return pause;
    il_arena *arena = il_arena_new();
    bool is_unavailable = false;
    if (try_databases(daemon, arena)) pause = look_around(sentry, arena);
    il_troubles(daemon, arena, &is_unavailable);
    if (il_monotonic() >= sentry->next_resending) {
        il_troubles_resend(daemon, false);
        sentry->next_resending = il_monotonic() + MINUTE;
    }
    il_arena_free(arena);
    return is_unavailable && pause > IL_SECOND ? IL_SECOND : pause;
}
