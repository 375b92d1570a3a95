#include "ops/column_steps.h"

#include "ops/consumers.h"
#include "ops/origins.h"

typedef struct place {
    const il_model *model;
    const char *column;
} place;

typedef struct walk {
    const il_column_graph *graph;
    il_value *const *nodes;
    il_map seen;
    IL_VEC(place) pending;
} walk;

static void reach(walk *self, const char *name, const char *column) {
    il_arena *arena = self->graph->arena;
    const il_model *model = name ? il_project_model(self->graph->project, name) : NULL;
    if (!model || !self->nodes[model->index]) return;
    const char *key = il_format(arena, "%s\n%s", name, column);
    if (il_map_get(&self->seen, key)) return;
    il_map_put(&self->seen, key, key);
    IL_PUSH(arena, self->pending, {model, il_strdup(arena, column)});
}

static void reach_all(walk *self, const il_value *columns) {
    for (size_t i = 0; i < il_size(columns); i++)
        reach(self, il_get_string(il_at(columns, i), "model"),
              il_get_string(il_at(columns, i), "column"));
}

static void reach_own(walk *self, const il_model *model) {
    const il_value *listed = il_get(self->nodes[model->index], "columns");
    for (size_t i = 0; i < il_size(listed); i++)
        reach(self, model->name, il_get_string(il_at(listed, i), "name"));
    for (size_t i = 0; i < model->columns.count; i++)
        reach(self, model->name, model->columns.items[i].name);
    for (size_t i = 0; i < il_size(model->comments); i++)
        reach(self, model->name, model->comments->members.items[i].key);
}

static void describe(walk *self, place at) {
    il_column_graph graph = *self->graph;
    graph.arena = il_arena_new();
    il_models readers = {0};
    for (size_t i = 0; i < at.model->downstreams.count; i++)
        if (self->nodes[at.model->downstreams.items[i]->index])
            IL_PUSH(graph.arena, readers, at.model->downstreams.items[i]);
    il_value *lists = il_object(graph.arena);
    il_describe_origins(&graph, at.model, at.column, false, lists);
    il_describe_consumers(&graph, at.model->name, at.column, readers, lists);
    reach_all(self, il_get(lists, "origins"));
    reach_all(self, il_get(lists, "impacted"));
    il_value *step = il_put_object(il_get(self->nodes[at.model->index], "steps"), at.column);
    for (size_t i = 0; i < il_size(lists); i++)
        if (il_size(il_at(lists, i)))
            il_put(step, lists->members.items[i].key, il_value_copy(step->arena, il_at(lists, i)));
    il_arena_free(graph.arena);
}

void il_describe_column_steps(const il_column_graph *graph, il_value *const *nodes) {
    walk self = {graph, nodes, il_map_new(graph->arena)};
    for (size_t i = 0; i < graph->project->models.count; i++) {
        if (!nodes[i]) continue;
        il_put_object(nodes[i], "steps");
        reach_own(&self, graph->project->models.items[i]);
    }
    for (size_t i = 0; i < self.pending.count; i++) describe(&self, self.pending.items[i]);
}
