#include "project/schedule.h"

#include <string.h>

#include "project/cron.h"
#include "project/loading.h"

static const il_key fresh_keys[] = {
    {"column", IL_SHAPE_TEXT, "a column of times, as column or table.column", .required = true},
    {"within", IL_SHAPE_DURATION, "the age at which the model is refreshed"},
    {0},
};

/* In the order of il_schedule_kind. */
const il_key il_schedule_keys[] = {
    {"cron", IL_SHAPE_TEXT,
     "when it runs: five fields, six with seconds, or a name such as @daily"},
    {"every", IL_SHAPE_DURATION, "the time between runs"},
    {"watch", IL_SHAPE_TEXT, "a glob; it runs when those files change"},
    {"after", IL_SHAPE_TEXTS, "it runs when one of these models has been refreshed"},
    {"on_change", IL_SHAPE_TEXT, "it runs when this column's greatest value or row count moves"},
    {"fresh", IL_SHAPE_OBJECT, "it runs when this column's newest value is too old",
     .keys = fresh_keys, .shorthand = "column"},
    {"webhook", IL_SHAPE_TEXT, "it runs at POST /hooks/ and this name"},
    {"timezone", IL_SHAPE_TEXT, "the zone of the cron expression", .if_absent = "`UTC`"},
    {0},
};

const char *il_schedule_kind_name(il_schedule_kind kind) { return il_schedule_keys[kind].name; }

static void read_column(il_arena *arena, il_schedule *schedule, const char *text) {
    const char *dot = strrchr(text, '.');
    schedule->column = dot ? dot + 1 : text;
    schedule->table = dot ? il_strndup(arena, text, (size_t)(dot - text)) : NULL;
}

/* Its short form is "updated_at 2h". */
static void read_fresh(il_problems *problems, il_schedule *schedule, const il_value *keys) {
    const char *column = il_get_string(keys, "column"), *within = il_get_string(keys, "within");
    const char *space = column && !within ? strchr(column, ' ') : NULL;
    if (space) {
        within = space + 1;
        column = il_strndup(problems->arena, column, (size_t)(space - column));
    }
    if (!column || !within || !il_duration_parse(within, &schedule->every) || !schedule->every) {
        il_problem(problems, schedule->location,
                   "\"fresh\" takes a column and an age, such as \"updated_at 2h\"");
        return;
    }
    schedule->text = il_format(problems->arena, "%s %s", column, within);
    read_column(problems->arena, schedule, column);
}

const il_schedule *il_schedule_settle(il_problems *problems, const il_value *keys) {
    il_arena *arena = problems->arena;
    il_schedule *schedule = IL_NEW(arena, il_schedule);
    size_t kinds = 0;
    for (il_schedule_kind kind = IL_BY_CRON; kind <= IL_BY_WEBHOOK; kind++) {
        const char *key = il_schedule_kind_name(kind);
        if (!il_get(keys, key)) continue;
        kinds++;
        *schedule = (il_schedule){
            kind, il_join(arena, il_get_strings(arena, keys, key), ","), il_get_location(keys, key),
            .timezone = il_get_string(keys, "timezone"), .every = il_get_duration(keys, "every")};
    }
    const size_t before = problems->count;
    il_error err = {0};
    if (kinds != 1)
        il_problem(
            problems, keys->location,
            "a schedule takes one of cron, every, watch, after, on_change, fresh and webhook");
    else if (schedule->timezone && schedule->kind != IL_BY_CRON)
        il_problem(problems, keys->location, "\"timezone\" is only for a cron schedule");
    else if (schedule->kind == IL_BY_CRON &&
             il_cron_parse(arena, schedule->text, &schedule->cron, &err) != IL_OK)
        il_problem_take(problems, schedule->location, &err);
    else if (schedule->timezone && il_timezone_check(schedule->timezone, &err) != IL_OK)
        il_problem_take(problems, il_get_location(keys, "timezone"), &err);
    else if (schedule->kind == IL_BY_AGE)
        read_fresh(problems, schedule, il_get(keys, "fresh"));
    else if (schedule->kind == IL_BY_CHANGE)
        read_column(arena, schedule, schedule->text);
    else if (schedule->kind == IL_BY_MODELS)
        schedule->after = il_split(arena, schedule->text, ", ");
    else if (schedule->kind == IL_BY_FILES && strstr(schedule->text, "://"))
        il_problem(problems, schedule->location, "\"watch\" takes local files");
    return problems->count == before ? schedule : NULL;
}

bool il_schedule_subject(il_arena *arena, const il_project *project, const il_model *model,
                         const il_model **subject, il_table *table) {
    const char *named = model->schedule->table;
    *subject = named ? il_project_model(project, named) : NULL;
    if (named) return *subject || il_parse_table(arena, named, table);
    il_strings outside = {0};
    const il_query *query = model->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++) {
        if (model->query.targets[i]) continue;
        *table = query->references.items[i].table;
        const char *label = il_table_label(arena, table);
        if (!il_strings_have(outside, label)) IL_PUSH(arena, outside, label);
    }
    if (model->upstreams.count) *subject = model->upstreams.items[0];
    return model->upstreams.count + outside.count == 1;
}

static bool follows(const il_project *project, const il_model *model, const bool *refreshed) {
    for (size_t i = 0; model->schedule && i < model->schedule->after.count; i++) {
        const il_model *named = il_project_model(project, model->schedule->after.items[i]);
        if (named && refreshed[named->index]) return true;
    }
    return false;
}

/* Whether a run of `model` and its descendants leads, through `after`, to a run of `first`. */
static bool leads_to(il_arena *arena, const il_project *project, const il_model *model,
                     const il_model *first, bool *visited) {
    const il_models models = project->models;
    bool *refreshed = IL_NEW_ARRAY(arena, bool, models.count);
    visited[model->index] = refreshed[model->index] = true;
    for (size_t i = model->index; i < models.count; i++)
        for (size_t j = 0; refreshed[i] && j < models.items[i]->downstreams.count; j++)
            refreshed[models.items[i]->downstreams.items[j]->index] = true;
    for (size_t i = 0; i < models.count; i++) {
        if (refreshed[i] || !follows(project, models.items[i], refreshed)) continue;
        if (models.items[i] == first ||
            (!visited[i] && leads_to(arena, project, models.items[i], first, visited)))
            return true;
    }
    return false;
}

static void check_after(il_problems *problems, const il_project *project, const il_model *model) {
    const il_schedule *schedule = model->schedule;
    for (size_t i = 0; i < schedule->after.count; i++) {
        const char *name = schedule->after.items[i];
        const il_model *named = il_project_model(project, name);
        if (named == model)
            il_problem(problems, schedule->location, "a model cannot run after itself");
        else if (!named)
            il_hint_model(project, name,
                          il_problem(problems, schedule->location, "unknown model \"%s\"", name));
    }
    il_arena *scratch = il_arena_new();
    if (leads_to(scratch, project, model, model,
                 IL_NEW_ARRAY(scratch, bool, project->models.count)))
        il_problem(problems, schedule->location,
                   "through \"after\", each run of \"%s\" would start another without end",
                   model->name);
    il_arena_free(scratch);
}

void il_check_schedules(il_problems *problems, const il_project *project) {
    for (size_t i = 0; i < project->models.count; i++) {
        const il_model *model = project->models.items[i], *subject = NULL;
        const il_schedule *schedule = model->schedule;
        il_table table;
        if (schedule && schedule->kind == IL_BY_MODELS) check_after(problems, project, model);
        if (schedule && schedule->column &&
            !il_schedule_subject(problems->arena, project, model, &subject, &table))
            il_hint(il_problem(problems, schedule->location,
                               "it is not clear which table has the column \"%s\"",
                               schedule->column),
                    "write it as table.%s", schedule->column);
    }
}
