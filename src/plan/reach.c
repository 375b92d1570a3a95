/* Each model's table is described twice, by digests of its rows and of each column: as published,
 * from the old definitions, and as planned. What has the same digest in both has not changed. */
#include "plan/reach.h"

#include "project/columns.h"

typedef struct judgement {
    const il_rowset *table;
    il_reach_kind kind;
} judgement;

struct il_reach {
    const il_plan *plan;
    il_arena *arena;
    /* By model name. */
    il_map before, after; /* il_rowset */
    il_map mentions;      /* the digest of what the published query names, if it is known */
    il_map judgements;
};

il_reach *il_reach_new(const il_plan *plan) {
    il_arena *arena = plan->arena;
    il_reach *reach = IL_NEW(arena, il_reach);
    *reach = (il_reach){plan, arena};
    reach->before = reach->after = reach->mentions = reach->judgements = il_map_new(arena);
    return reach;
}

static const char *as_published(const void *environment, const il_model *upstream) {
    const il_entry *entry = il_environment_entry(environment, upstream->name);
    return entry ? entry->fingerprint : NULL;
}

/* NULL if the definition is lost, or its table was built over upstreams that have moved on. */
static const il_model *published_model(const il_reach *reach, il_arena *scratch, const char *name) {
    const il_plan_request *request = &reach->plan->request;
    const il_entry *entry = il_environment_entry(request->environment, name);
    const il_model *model =
        il_project_model(request->published ? request->published : request->project, name);
    if (!entry || !model || !il_equal(model->own_digest, entry->own_digest)) return NULL;
    const char *expected = il_fingerprint(scratch, model, as_published, request->environment);
    return il_equal(expected, entry->fingerprint) ? model : NULL;
}

static void describe_published(il_reach *reach, const char *name, const il_model *model) {
    if (!model) {
        il_map_put(&reach->before, name, il_rowset_unknown(reach->arena, name, name));
        return;
    }
    il_arena *scratch = il_arena_new();
    const il_lineage lineage = il_model_lineage(scratch, model, &reach->before, true);
    il_map_put(&reach->before, name, il_model_table(reach->arena, model, lineage.output, NULL));
    il_map_put(&reach->mentions, name, il_strdup(reach->arena, lineage.mentions->digest));
    il_arena_free(scratch);
}

/* Describes its ancestors first, without recursion: a chain can be as long as the project. */
static const il_rowset *published_table(il_reach *reach, const char *wanted) {
    il_arena *scratch = il_arena_new();
    il_strings pending = {0};
    IL_PUSH(scratch, pending, wanted);
    while (pending.count) {
        const size_t height = pending.count;
        const char *name = pending.items[height - 1];
        if (il_map_get(&reach->before, name)) {
            pending.count--;
            continue;
        }
        const il_model *model = published_model(reach, scratch, name);
        for (size_t i = 0; model && i < model->upstreams.count; i++)
            if (!il_map_get(&reach->before, model->upstreams.items[i]->name))
                IL_PUSH(scratch, pending, model->upstreams.items[i]->name);
        if (pending.count == height) describe_published(reach, name, model);
    }
    il_arena_free(scratch);
    return il_map_get(&reach->before, wanted);
}

/* Whether the table holds something that its query does not account for. */
static bool strays_from_query(const il_step *step, il_reach_kind kind) {
    const il_model *model = step->model;
    if (step->rows_differ) return true;
    if (kind == IL_REACH_NONE) return false;
    return model->strategy == IL_HASH_MERGE || il_model_storage_kind(model) == IL_STORED_DELIVERY ||
           (kind == IL_REACH_ROWS && il_model_holds_history(model));
}

static const il_rowset *planned_table(il_reach *reach, const il_step *step) {
    const char *name = step->model->name;
    if (step->change == IL_UNCHANGED) return published_table(reach, name);
    const judgement *judged = il_map_get(&reach->judgements, name);
    if (judged && !strays_from_query(step, judged->kind)) return judged->table;
    return il_rowset_unknown(reach->arena, name, step->fingerprint);
}

static bool same_flow(const il_flow *one, const il_flow *other) {
    return il_equal(one->digest, other->digest);
}

/* Whether `after` has all of `before`'s columns, unchanged and in order. Lists its others. */
static bool only_gains(il_arena *arena, const il_rowset *before, const il_rowset *after,
                       il_strings *gained) {
    size_t kept = 0, unlisted_end = 0;
    for (size_t i = 0; i < before->columns.count; i++)
        if (before->columns.items[i]->kind == IL_UNLISTED) unlisted_end = i + 1;
    for (size_t i = 0; i < after->columns.count; i++) {
        const il_attribute *column = after->columns.items[i];
        if (kept < before->columns.count &&
            same_flow(before->columns.items[kept]->flow, column->flow))
            kept++;
        else if (kept < unlisted_end)
            return false; /* it could take the name of a column that is not listed */
        else
            IL_PUSH(arena, *gained, column->name);
    }
    return kept == before->columns.count;
}

static bool has_changed(const il_rowset *before, const il_rowset *after, const char *name) {
    const il_attribute *old = il_map_get(&before->by_name, name);
    const il_attribute *new = il_map_get(&after->by_name, name);
    return old && new && !same_flow(old->flow, new->flow);
}

static const char *dropped_column(const il_rowset *before, const il_rowset *after) {
    for (size_t i = 0; i < before->columns.count && !after->nameless.count; i++) {
        const il_attribute *column = before->columns.items[i];
        if (column->kind == IL_NAMED && !il_map_get(&after->by_name, column->name))
            return column->name;
    }
    return NULL;
}

static const char *explain_edit(il_arena *arena, const il_rowset *before, const il_rowset *after) {
    const char *dropped = dropped_column(before, after);
    if (dropped)
        return il_format(arena, "its definition changed, and drops the column %s", dropped);
    for (size_t i = 0; i < after->columns.count && same_flow(before->rows, after->rows); i++)
        if (has_changed(before, after, after->columns.items[i]->name))
            return il_format(arena, "its definition changed, in the column %s",
                             after->columns.items[i]->name);
    return "its definition changed";
}

static const char *explain_gain(il_arena *arena, il_strings gained) {
    if (!gained.count) return "its definition changed, but not its rows or columns";
    if (gained.count > 3) return il_format(arena, "it only gains %zu columns", gained.count);
    return il_format(arena, "it only gains the column%s %s", gained.count > 1 ? "s" : "",
                     il_join(arena, gained, ", "));
}

static const char *changed_input(const il_reach *reach, const il_flow *flow) {
    for (size_t i = 0; i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const il_rowset *before = il_map_get(&reach->before, origin->table);
        const il_rowset *after = il_map_get(&reach->after, origin->table);
        if (before && after && origin->column && has_changed(before, after, origin->column))
            return il_format(reach->arena, "it reads %s.%s, which changed", origin->table,
                             origin->column);
    }
    return NULL;
}

/* One whose rows may differ, or else the first that changed at all. NULL if none did. */
static const char *changed_upstream(const il_reach *reach, const il_model *model, bool *in_rows) {
    const char *first = NULL;
    for (size_t i = 0; i < model->upstreams.count; i++) {
        const char *name = model->upstreams.items[i]->name;
        if (il_plan_step(reach->plan, model->upstreams.items[i])->change == IL_UNCHANGED ||
            il_is_source_table(model->upstreams.items[i]))
            continue;
        const il_rowset *before = il_map_get(&reach->before, name);
        const il_rowset *after = il_map_get(&reach->after, name);
        *in_rows = !before || !same_flow(before->rows, after->rows);
        if (*in_rows) return name;
        if (!first || before != after) first = name;
    }
    return first;
}

static const char *explain_spread(const il_reach *reach, const il_model *model,
                                  const il_lineage *lineage) {
    bool in_rows = false;
    const char *upstream = changed_upstream(reach, model, &in_rows);
    if (!upstream) return "it was built from an earlier definition of an upstream";
    if (!in_rows && lineage->opaque)
        return il_format(reach->arena,
                         "its upstream %s changed, and columns are not followed through %s",
                         upstream, lineage->opaque);
    const char *reason = in_rows ? NULL : changed_input(reach, lineage->mentions);
    for (size_t i = 0; !in_rows && !reason && i < lineage->output->columns.count; i++)
        reason = changed_input(reach, lineage->output->columns.items[i]->flow);
    return reason ? reason : il_format(reach->arena, "its upstream %s changed", upstream);
}

static bool is_untouched(const il_reach *reach, il_arena *scratch, const il_model *model,
                         const il_lineage *lineage) {
    const il_rowset *before = il_map_get(&reach->before, model->name);
    const il_rowset *after = il_model_table(scratch, model, lineage->output, NULL);
    il_strings gained = {0};
    return il_equal(il_map_get(&reach->mentions, model->name), lineage->mentions->digest) &&
           same_flow(before->rows, after->rows) && only_gains(scratch, before, after, &gained) &&
           !gained.count;
}

static void add_origins(il_arena *arena, il_origins *all, il_map *seen, const il_flow *flow) {
    for (size_t i = 0; i < flow->origins.count; i++) {
        const il_origin *origin = &flow->origins.items[i];
        const char *key = il_format(seen->arena, "%s %d %s", origin->table, origin->possible,
                                    origin->column ? origin->column : "");
        if (il_map_get(seen, key)) continue;
        il_map_put(seen, key, key);
        IL_PUSH(
            arena, *all,
            {il_strdup(arena, origin->table), il_strdup(arena, origin->column), origin->possible});
    }
}

static il_origins columns_read(const il_reach *reach, const il_lineage *lineage) {
    il_origins all = {0};
    il_map seen = il_map_new(il_arena_new());
    add_origins(reach->arena, &all, &seen, lineage->mentions);
    add_origins(reach->arena, &all, &seen, lineage->output->rows);
    for (size_t i = 0; i < lineage->output->columns.count; i++)
        add_origins(reach->arena, &all, &seen, lineage->output->columns.items[i]->flow);
    il_arena_free(seen.arena);
    return all;
}

static il_verdict judge(il_reach *reach, il_arena *scratch, const il_step *step,
                        const il_rowset **table) {
    const il_model *model = step->model;
    const il_rowset *before = published_table(reach, model->name);
    const il_lineage lineage = il_model_lineage(scratch, model, &reach->after, true);
    const bool edited = !il_equal(step->entry->own_digest, model->own_digest);
    if (!edited && is_untouched(reach, scratch, model, &lineage)) {
        *table = before;
        return (il_verdict){IL_REACH_NONE, "it reads no column that changed",
                            .columns_read = columns_read(reach, &lineage)};
    }
    const il_rowset *after = il_model_table(reach->arena, model, lineage.output, step->fingerprint);
    *table = after;
    il_strings gained = {0};
    if (same_flow(before->rows, after->rows) && only_gains(scratch, before, after, &gained))
        return (il_verdict){IL_REACH_ADDED_COLUMNS, edited || gained.count
                                                        ? explain_gain(reach->arena, gained)
                                                        : explain_spread(reach, model, &lineage)};
    return (il_verdict){IL_REACH_ROWS,
                        edited ? explain_edit(reach->arena, before, after)
                               : explain_spread(reach, model, &lineage),
                        dropped_column(before, after) != NULL};
}

il_verdict il_reach_judge(il_reach *reach, const il_step *step) {
    const il_models upstreams = step->model->upstreams;
    for (size_t i = 0; i < upstreams.count; i++)
        if (!il_map_get(&reach->after, upstreams.items[i]->name))
            il_map_put(&reach->after, upstreams.items[i]->name,
                       planned_table(reach, il_plan_step(reach->plan, upstreams.items[i])));
    il_arena *scratch = il_arena_new();
    judgement *judged = IL_NEW(reach->arena, judgement);
    const il_verdict verdict = judge(reach, scratch, step, &judged->table);
    judged->kind = verdict.kind;
    il_map_put(&reach->judgements, step->model->name, judged);
    il_arena_free(scratch);
    return verdict;
}
