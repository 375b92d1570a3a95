#include "ops/triggers.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/suggest.h"
#include "state/load.h"

il_models il_published_models(il_arena *arena, const il_project *project,
                              const il_environment *environment) {
    il_models models = {0};
    for (size_t i = 0; i < project->models.count; i++)
        if (il_environment_entry(environment, project->models.items[i]->name))
            IL_PUSH(arena, models, project->models.items[i]);
    return models;
}

/* It holds the schedule, so that a changed one does not catch up on the old one's past. */
const char *il_schedule_mark(il_arena *arena, const il_model *model) {
    const il_schedule *schedule = model->schedule;
    if (schedule->kind > IL_BY_INTERVAL)
        return il_format(arena, "%s %s %s", il_schedule_kind_name(schedule->kind), schedule->text,
                         model->name);
    if (!schedule->cron)
        return il_format(arena, "every %" PRId64 " %s", schedule->every, model->name);
    return il_format(arena, "cron %s %s %s", schedule->text,
                     schedule->timezone ? schedule->timezone : "UTC", model->name);
}

static int64_t next_after(const il_timer *timer, int64_t instant) {
    const il_schedule *schedule = timer->model->schedule;
    return schedule->cron ? il_cron_next(schedule->cron, timer->zone, instant)
                          : instant + schedule->every;
}

static il_status load_zone(il_map *zones, const char *name, const il_timezone **zone,
                           il_error *err) {
    name = name ? name : "UTC";
    *zone = il_map_get(zones, name);
    if (!*zone) IL_TRY(il_timezone_load(zones->arena, name, zone, err));
    il_map_put(zones, name, *zone);
    return IL_OK;
}

il_status il_timers_load(il_state *state, il_arena *arena, il_models models,
                         const char *environment, il_timers *timers, il_error *err) {
    il_map marks, zones = il_map_new_exact(arena);
    il_generations latest;
    IL_TRY(il_trigger_marks_load(state, arena, environment, &marks, err));
    IL_TRY(il_generations_load(state, arena, environment, 1, &latest, err));
    *timers = (il_timers){0};
    for (size_t i = 0; i < models.count && latest.count; i++) {
        const il_schedule *schedule = models.items[i]->schedule;
        if (!schedule) continue;
        il_timer timer = {.model = models.items[i],
                          .fired.name = il_schedule_mark(arena, models.items[i])};
        IL_TRY(load_zone(&zones, schedule->timezone, &timer.zone, err));
        const il_trigger_mark *mark = il_map_get(&marks, timer.fired.name);
        if (mark) timer.fired = *mark;
        /* A new interval fires at once, and a new cron counts from the publication. */
        int64_t since = mark ? mark->instant : latest.items[0].published_at;
        timer.next = mark || schedule->cron ? next_after(&timer, since) : il_now();
        if (schedule->kind > IL_BY_INTERVAL) timer.next = INT64_MAX;
        IL_PUSH(arena, *timers, timer);
    }
    return IL_OK;
}

void il_timer_advance(il_timer *timer, int64_t now) {
    const il_schedule *schedule = timer->model->schedule;
    /* An interval keeps its phase, so that late wake-ups do not add up. */
    timer->fired.instant = schedule->cron ? now : now - (now - timer->next) % schedule->every;
    timer->next = next_after(timer, timer->fired.instant);
}

il_models il_stream_readers(il_arena *arena, il_models models, const char *stream) {
    il_models readers = {0};
    for (size_t i = 0; i < models.count; i++)
        if (il_strings_have(models.items[i]->streams, stream))
            IL_PUSH(arena, readers, models.items[i]);
    return readers;
}

il_status il_stream_require(const il_project *project, const char *name, const il_stream **stream,
                            il_error *err) {
    for (size_t i = 0; i < project->streams.count; i++) {
        *stream = &project->streams.items[i];
        if (il_equal_nocase((*stream)->name, name)) return IL_OK;
    }
    il_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < project->streams.count; i++)
        il_suggest(&suggestion, project->streams.items[i].name);
    il_error_set(err, IL_ENOTFOUND, (il_location){0}, "there is no stream \"%s\"", name);
    if (suggestion.best) return il_hint_suggestion(err, &suggestion);
    return il_hint(err, "declare it with @stream or under streams: in interlace.yaml, then apply");
}

il_value *il_refresh_request(il_arena *arena, il_models models) {
    il_value *request = il_object(arena), *select = il_put_list(request, "select");
    for (size_t i = 0; i < models.count; i++)
        il_add_string(select, il_format(arena, "%s+", models.items[i]->name));
    return request;
}
