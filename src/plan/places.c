#include "plan/places.h"

#include "base/hash.h"
#include "base/json.h"
#include <string.h>

#define ENVIRONMENT "the environment"
#define VARIABLE "the variable "

static bool lies_in(const il_table *table, const char *alias) {
    return il_equal_nocase(table->catalog ? table->catalog : table->schema, alias);
}

static bool may_read(il_arena *arena, const il_model *model, const char *alias) {
    if (lies_in(&model->target, alias)) return true;
    const il_query *query = model->query.parsed;
    if (!query || !(model->unobservable || model->changed_by)) return false;
    for (size_t i = 0; i < query->references.count; i++)
        if (!model->query.targets[i] && lies_in(&query->references.items[i].table, alias))
            return true;
    /* A function can take the alias as text, and a search path can hide it. */
    const char *search_path = il_get_string(model->engine->settings, "search_path");
    return strcasestr(query->text->buf.text, il_format(arena, "'%s", alias)) ||
           (search_path && strcasestr(search_path, alias));
}

static void add_place(il_arena *arena, il_value **places, const char *name, const char *digest) {
    if (!*places) *places = il_object(arena);
    if (!il_get(*places, name)) il_put_string(*places, name, digest);
}

/* Which of these a function reads is known only once it has run. */
static void add_settings(const il_plan *plan, il_value **places) {
    il_arena *arena = plan->arena;
    const il_value *vars = plan->request.project->config->vars;
    add_place(arena, places, ENVIRONMENT, plan->request.environment->name);
    for (size_t i = 0; i < il_size(vars); i++) {
        const il_value *var = il_at(vars, i);
        /* As with a connection, a new password changes nothing. */
        const char *value = il_get(var, "secret") ? "" : il_json(arena, il_get(var, "value"));
        il_put_string(*places,
                      il_format(arena, VARIABLE "%s", il_lower(arena, vars->members.items[i].key)),
                      il_digest(arena, value));
    }
}

static bool is_setting(const char *place) {
    return il_equal(place, ENVIRONMENT) || il_starts_with(place, VARIABLE);
}

bool il_step_reads_elsewhere(const il_step *step) {
    for (size_t i = 0; i < il_size(step->places); i++)
        if (!is_setting(step->places->members.items[i].key)) return true;
    return false;
}

const char *il_places_record(il_arena *arena, const il_step *step, il_strings settings_read) {
    il_value *record = il_object(arena);
    for (size_t i = 0; i < il_size(step->places); i++) {
        const il_member *place = &step->places->members.items[i];
        if (!is_setting(place->key)) il_put(record, place->key, place->value);
    }
    for (size_t i = 0; i < settings_read.count; i++) {
        const char *name = settings_read.items[i];
        const char *place =
            *name ? il_format(arena, VARIABLE "%s", il_lower(arena, name)) : ENVIRONMENT;
        const char *now = il_get_string(step->places, place);
        il_replace(record, place, il_string(arena, now ? now : ""));
    }
    return il_json(arena, record);
}

const char *il_place_moved_how(const char *place) {
    return is_setting(place) ? "was another" : "pointed elsewhere";
}

const il_value *il_step_places(const il_plan *plan, const il_step *step) {
    il_arena *arena = plan->arena;
    const il_config *config = plan->request.project->config;
    const il_model *model = step->model;
    const bool is_python = model->language == IL_LANGUAGE_PYTHON;
    const il_value *known = is_python ? config->connections : model->engine->attach;
    il_value *places = NULL;
    for (size_t i = 0; i < il_size(known); i++) {
        const il_member *place = &known->members.items[i];
        if (is_python ? model->unobservable : may_read(arena, model, place->key))
            add_place(arena, &places,
                      il_format(arena, "the %s %s", is_python ? "connection" : "attached database",
                                place->key),
                      il_place_digest(arena, config, place->value));
    }
    if (is_python) add_settings(plan, &places);
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const il_step *upstream = il_plan_step(plan, model->upstreams.items[i]);
        for (size_t j = 0; il_step_is_live(upstream) && j < il_size(upstream->places); j++)
            add_place(arena, &places, upstream->places->members.items[j].key,
                      il_text(il_at(upstream->places, j)));
    }
    return places;
}

const char *il_moved_place(il_arena *arena, const il_step *step, const il_build *build) {
    if (!step->places) return NULL;
    const il_value *then = il_record_value(arena, build->places);
    for (size_t i = 0; i < il_size(then); i++) {
        const il_member *place = &then->members.items[i];
        const char *now = il_get_string(step->places, place->key);
        if (!now && is_setting(place->key)) now = "";
        if (now && !il_equal(now, place->value->text)) return place->key;
    }
    return NULL;
}
