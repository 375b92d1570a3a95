#include "plan/routes.h"

#include "base/hash.h"
#include "project/columns.h"

typedef struct finder {
    const il_plan *plan;
    il_arena *arena;
    il_routes *routes;
    il_map tables; /* by model name: its il_rowset */
    il_map known;  /* by model and probe: its il_route */
    il_map traced; /* by model and rule: its il_time_paths */
} finder;

/* A query on the way from one stored model to the next. */
typedef struct stop {
    const il_step *step;
    il_probe probe;
} stop;

/* Finding the leads of one route. */
typedef struct walk {
    finder *finder;
    il_route *route;
    il_arena *scratch;
    IL_VEC(stop) stops;
    il_map seen;
} walk;

static il_probe new_probe(il_arena *arena, const il_time_rule *rule, il_interval interval,
                          const il_engine_config *engine) {
    const bool is_timed = rule->spread == IL_SPREAD_SAME || rule->spread == IL_SPREAD_LATER;
    if (!is_timed || !rule->dialect) engine = NULL;
    il_hash hash = il_hash_new();
    il_hash_field(&hash, rule->digest);
    il_hash_field(&hash, engine ? engine->name : NULL);
    il_hash_number(&hash, is_timed ? interval.length : 0);
    il_hash_number(&hash, is_timed ? interval.months : 0);
    return (il_probe){rule, interval, engine, il_hash_finish(&hash, arena)};
}

static il_probe blind_probe(il_arena *arena, const il_probe *like, il_spread spread) {
    return new_probe(arena, il_time_rule_blind(arena, spread), like->interval, NULL);
}

static il_route *new_route(finder *self, const il_step *step, il_probe probe) {
    il_route *route = IL_NEW(self->arena, il_route);
    *route = (il_route){step, probe, .index = self->routes->count++};
    return route;
}

static const il_route *route_to(finder *self, const il_step *step, il_probe probe) {
    const char *key = il_format(self->arena, "%zu %s", step->model->index, probe.key);
    il_route *route = il_map_get(&self->known, key);
    if (route) return route;
    route = new_route(self, step, probe);
    il_map_put(&self->known, key, route);
    IL_PUSH(self->arena, self->routes->probed[step->model->index], route);
    return route;
}

static void go_to(walk *self, const il_model *model, il_probe probe) {
    const char *key = il_format(self->scratch, "%zu %s", model->index, probe.key);
    if (il_map_get(&self->seen, key)) return;
    il_map_put(&self->seen, key, key);
    IL_PUSH(self->scratch, self->stops, {il_plan_step(self->finder->plan, model), probe});
}

static const il_time_paths *trace(finder *self, const il_model *model, const il_time_rule *wanted) {
    const char *key = il_format(self->arena, "%zu %s", model->index, wanted->digest);
    il_time_paths *paths = il_map_get(&self->traced, key);
    if (paths) return paths;
    const il_query *query = model->query.parsed;
    const il_rowset **inputs =
        IL_NEW_ARRAY(self->arena, const il_rowset *, query->references.count);
    for (size_t i = 0; i < query->references.count; i++)
        if (model->query.targets[i])
            inputs[i] = il_map_get(&self->tables, model->query.targets[i]->name);
    if (!il_model_is_traceable(model) && wanted->spread != IL_SPREAD_NONE)
        wanted = il_time_rule_blind(self->arena, IL_SPREAD_ALL);
    paths = IL_NEW(self->arena, il_time_paths);
    *paths = il_time_trace(self->arena, query, inputs, wanted);
    il_map_put(&self->traced, key, paths);
    return paths;
}

static const char *stream_named(const il_model *model, const il_table *table) {
    for (size_t i = 0; il_equal_nocase(table->schema, "streams") && i < model->streams.count; i++)
        if (il_equal_nocase(model->streams.items[i], table->name)) return model->streams.items[i];
    return NULL;
}

static void follow_path(walk *self, const stop *at, const il_time_path *path) {
    il_arena *arena = self->finder->arena;
    const il_model *model = at->step->model;
    const il_probe probe = new_probe(arena, path->rule, at->probe.interval,
                                     at->probe.engine ? at->probe.engine : model->engine);
    il_lead lead = {IL_LEAD_FILES, model->name, NULL,       probe,
                    model->engine, path->from,  path->files};
    if (!path->from) {
        const il_model *target = model->query.targets[path->reference];
        if (target) {
            go_to(self, target, probe);
            return;
        }
        lead.kind = IL_LEAD_STREAM;
        lead.name =
            stream_named(model, &model->query.parsed->references.items[path->reference].table);
    }
    if (lead.name) IL_PUSH(arena, self->route->leads, lead);
    if (lead.name && !path->from) return;
    self->route->may_forget |= path->rule->spread != IL_SPREAD_NONE;
    self->route->carries_forward |= path->rule->spread == IL_SPREAD_LATER;
}

static void look_into(walk *self, stop at) {
    il_arena *arena = self->finder->arena;
    const il_model *model = at.step->model;
    const il_spread spread = at.probe.rule->spread;
    /* `changed_by` tells that a table changed, and not in which windows. */
    if (model->unobservable || model->changed_by || model->python.takes_this) {
        IL_PUSH(arena, self->route->leads, {IL_LEAD_UNOBSERVED, model->name});
        self->route->may_forget |= spread != IL_SPREAD_NONE;
    }
    if (model->language == IL_LANGUAGE_SQL) {
        const il_time_paths *paths = trace(self->finder, model, at.probe.rule);
        for (size_t i = 0; i < paths->count; i++) follow_path(self, &at, &paths->items[i]);
    }
    for (size_t i = 0; i < model->python.parameters.count; i++)
        go_to(self, model->python.parameters.items[i].upstream,
              blind_probe(arena, &at.probe, spread == IL_SPREAD_NONE ? spread : IL_SPREAD_ALL));
}

/* A table that gives the time through one view is no dimension through another: it is joined to
 * itself. */
static void add_model_leads(walk *self) {
    il_map gives_time = il_map_new(self->scratch);
    for (size_t i = 0; i < self->stops.count; i++) {
        const stop *at = &self->stops.items[i];
        if (at->probe.rule->spread != IL_SPREAD_NONE && !at->probe.rule->possible)
            il_map_put(&gives_time, at->step->model->name, at);
    }
    for (size_t i = 0; i < self->stops.count; i++) {
        stop at = self->stops.items[i];
        const char *name = at.step->model->name;
        if (il_step_is_live(at.step)) continue;
        if (at.probe.rule->spread == IL_SPREAD_NONE && il_map_get(&gives_time, name))
            at.probe = blind_probe(self->finder->arena, &at.probe, IL_SPREAD_ALL);
        IL_PUSH(self->finder->arena, self->route->leads,
                {IL_LEAD_MODEL, name, route_to(self->finder, at.step, at.probe)});
    }
}

static void find_leads(finder *self, il_route *route) {
    walk state = {self, route, il_arena_new()};
    state.seen = il_map_new_exact(state.scratch);
    look_into(&state, (stop){route->step, route->probe});
    for (size_t i = 0; i < state.stops.count; i++)
        if (il_step_is_live(state.stops.items[i].step)) look_into(&state, state.stops.items[i]);
    add_model_leads(&state);
    il_arena_free(state.scratch);
}

static bool has_windows(const il_step *step) {
    return step->model->strategy == IL_INCREMENTAL_BY_TIME && !il_step_is_live(step);
}

static void describe_ancestors(finder *self) {
    const il_plan *plan = self->plan;
    bool *needed = IL_NEW_ARRAY(self->arena, bool, plan->count);
    for (size_t i = plan->count; i--;) {
        const il_models upstreams = plan->steps[i].model->upstreams;
        for (size_t j = 0; (needed[i] || has_windows(&plan->steps[i])) && j < upstreams.count; j++)
            needed[upstreams.items[j]->index] = true;
    }
    for (size_t i = 0; i < plan->count; i++) {
        const il_model *model = plan->steps[i].model;
        if (!needed[i]) continue;
        il_arena *scratch = il_arena_new();
        const il_lineage lineage = il_model_lineage(scratch, model, &self->tables, false);
        il_map_put(&self->tables, model->name,
                   il_model_table(self->arena, model, lineage.output, NULL));
        il_arena_free(scratch);
    }
}

static void inherit(il_route *route) {
    for (size_t i = 0; route && i < route->leads.count; i++) {
        const il_route *upstream = route->leads.items[i].route;
        route->may_forget |= upstream && upstream->may_forget;
        route->carries_forward |= upstream && upstream->carries_forward;
    }
}

const il_routes *il_routes_find(const il_plan *plan) {
    il_arena *arena = plan->arena;
    il_routes *routes = IL_NEW(arena, il_routes);
    *routes = (il_routes){IL_NEW_ARRAY(arena, il_route *, plan->count),
                          IL_NEW_ARRAY(arena, il_route_list, plan->count)};
    const il_map empty = il_map_new(arena);
    finder self = {plan, arena, routes, empty, empty, empty};
    describe_ancestors(&self);
    for (size_t i = plan->count; i--;) {
        const il_step *step = &plan->steps[i];
        const il_model *model = step->model;
        if (has_windows(step)) {
            const il_time_rule *time = il_time_rule_of(arena, model->time_column);
            routes->own[i] = new_route(&self, step, new_probe(arena, time, model->interval, NULL));
            find_leads(&self, routes->own[i]);
        }
        for (size_t j = 0; !il_model_accumulates(model) && j < routes->probed[i].count; j++)
            find_leads(&self, routes->probed[i].items[j]);
    }
    for (size_t i = 0; i < plan->count; i++) {
        inherit(routes->own[i]);
        for (size_t j = 0; j < routes->probed[i].count; j++) inherit(routes->probed[i].items[j]);
    }
    return routes;
}

bool il_routes_need_readings(const il_routes *routes, const il_step *step) {
    const il_model *model = step->model;
    return routes->own[model->index] ||
           (routes->probed[model->index].count && !il_model_accumulates(model));
}
