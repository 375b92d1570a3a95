#include "plan/places.h"

#include <string.h>

static bool lies_in(const il_table *table, const char *alias) {
    return il_equal_nocase(table->catalog ? table->catalog : table->schema, alias);
}

static bool may_read(il_arena *arena, const il_model *model, const char *alias) {
    if (lies_in(&model->target, alias)) return true;
    const il_query *query = model->query.parsed;
    if (!query || !model->unobservable) return false;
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
        if (now && !il_equal(now, place->value->text)) return place->key;
    }
    return NULL;
}
