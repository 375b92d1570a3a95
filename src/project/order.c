/* Puts upstreams first, and finds cycles. The walk keeps its own stack, so depth costs nothing. */
#include "project/keys.h"
#include "project/loading.h"

enum { MOST_NAMED = 60 };

typedef enum progress { UNSEEN, ON_PATH, PLACED } progress;

typedef struct frame {
    const il_model *model;
    size_t next_edge;
} frame;

typedef struct walk {
    il_loading *loading;
    bool follows_checks; /* and deliveries; such a walk passes over cycles */
    progress *progress;
    frame *path;
    size_t depth;
    il_models order;
} walk;

/* Where `reader` names `upstream`, and the schema by which it does if that is not the model's. */
static il_location place_of_edge(const il_project *project, const il_model *reader,
                                 const il_model *upstream, const char **other_schema) {
    const il_query *query = reader->query.parsed;
    for (size_t i = 0; query && i < query->references.count; i++) {
        if (reader->query.targets[i] != upstream) continue;
        const il_reference *reference = &query->references.items[i];
        bool by_last_segment = false;
        il_resolve(project, reader, &reference->table, &by_last_segment);
        if (by_last_segment) *other_schema = reference->table.schema;
        return il_sql_locate(query->text, reference->start);
    }
    const il_value *declared = il_get(reader->definition->keys, "depends_on");
    return declared ? declared->location : reader->location;
}

static void report_cycle(walk *state, const il_model *again) {
    il_problems *problems = &state->loading->problems;
    if (il_problems_full(problems)) {
        problems->count++;
        return;
    }
    size_t first = state->depth - 1;
    while (state->path[first].model != again) first--;
    il_buf names = il_buf_new(problems->arena);
    il_location location = {0};
    const char *schema = NULL;
    for (size_t i = first; i < state->depth; i++) {
        const il_model *model = state->path[i].model;
        const il_model *next = i + 1 < state->depth ? state->path[i + 1].model : again;
        if (!schema) {
            const il_location edge = place_of_edge(state->loading->project, model, next, &schema);
            if (schema || i == first) location = edge;
        }
        if (i - first < MOST_NAMED || i + 1 == state->depth)
            il_buf_printf(&names, "%s -> ", model->name);
        else if (i - first == MOST_NAMED)
            il_buf_printf(&names, "(%zu more) -> ", state->depth - 1 - i);
    }
    il_error *err =
        il_problem(problems, location, "dependency cycle: %s%s", names.text, again->name);
    if (schema)
        il_hint(err, "if this is a source table, add external: [%s] to " IL_CONFIG_FILE, schema);
    else if (first + 1 == state->depth)
        il_hint(err, "a model cannot read itself; to keep its earlier rows use a strategy such as "
                     "merge, and name a source table with its schema");
}

static void enter(walk *state, const il_model *model) {
    if (state->progress[model->index] == ON_PATH && !state->follows_checks)
        report_cycle(state, model);
    if (state->progress[model->index] != UNSEEN) return;
    state->progress[model->index] = ON_PATH;
    state->path[state->depth++] = (frame){model};
}

static void step(walk *state) {
    frame *top = &state->path[state->depth - 1];
    const il_model *model = top->model;
    const size_t edge = top->next_edge++;
    const size_t deliveries = state->follows_checks ? model->deliveries.count : 0;
    const size_t checks = deliveries + (state->follows_checks ? model->check_upstreams.count : 0);
    if (edge < deliveries) {
        enter(state, model->deliveries.items[edge]);
    } else if (edge < checks) {
        enter(state, model->check_upstreams.items[edge - deliveries]);
    } else if (edge - checks < model->upstreams.count) {
        enter(state, model->upstreams.items[edge - checks]);
    } else {
        state->progress[model->index] = PLACED;
        IL_PUSH(state->loading->arena, state->order, model);
        state->depth--;
    }
}

static il_models upstreams_first(il_loading *loading, il_models roots, bool follows_checks) {
    walk state = {loading, follows_checks, IL_NEW_ARRAY(loading->arena, progress, roots.count),
                  IL_NEW_ARRAY(loading->arena, frame, roots.count)};
    for (size_t i = 0; i < roots.count; i++)
        for (enter(&state, roots.items[i]); state.depth;) step(&state);
    return state.order;
}

/* A delivery that is itself made from the model goes out after it, for the next run to read. */
static void settle_dependencies(il_loading *loading, il_model *model) {
    const il_models wanted = model->deliveries;
    model->deliveries = (il_models){0};
    model->dependencies =
        (il_models){model->upstreams.items, model->upstreams.count, model->upstreams.count};
    for (size_t i = 0; i < wanted.count; i++) {
        if (wanted.items[i]->index > model->index) continue;
        IL_PUSH(loading->arena, model->deliveries, wanted.items[i]);
        IL_PUSH(loading->arena, model->dependencies, wanted.items[i]);
    }
    for (size_t i = 0; i < model->dependencies.count; i++)
        IL_PUSH(loading->arena, ((il_model *)model->dependencies.items[i])->downstreams, model);
}

void il_order_models(il_loading *loading) {
    /* The first order also honours checks and deliveries. The second mends it where they made a
     * cycle. */
    const il_models preferred = upstreams_first(loading, loading->project->models, true);
    const il_models order = upstreams_first(loading, preferred, false);
    for (size_t i = 0; i < order.count; i++) ((il_model *)order.items[i])->index = i;
    for (size_t i = 0; i < order.count; i++)
        settle_dependencies(loading, (il_model *)order.items[i]);
    loading->project->models = order;
}
