#include "plan/revisions.h"

#include "base/json.h"
#include "plan/readings.h"

static void put_lateness(il_value *changes, const char *key, il_lateness found) {
    il_value *stored = il_put_object(changes, key);
    il_put(stored, "periods", il_periods_store(changes->arena, found.periods));
    if (found.untraced) il_put_bool(stored, "untraced", true);
    if (found.doubt) il_put_string(stored, "doubt", found.doubt);
}

static il_lateness get_lateness(il_arena *arena, const il_value *stored) {
    return (il_lateness){il_periods_restore(arena, il_get(stored, "periods")),
                         il_get_bool(stored, "untraced"), il_get_string(stored, "doubt")};
}

void il_revision_note(il_value *changes, const il_probe *probe, il_lateness found) {
    put_lateness(changes, probe->key, found);
}

static il_lateness unrecorded(il_arena *arena, const il_route *route) {
    const bool is_dimension = route->probe.rule->spread == IL_SPREAD_NONE;
    il_lateness found = {.untraced = !is_dimension};
    if (is_dimension || route->may_forget)
        found.doubt = il_format(arena, "%s changed", route->step->model->name);
    return found;
}

static const il_revision *revision_of(const il_records *records, const char *version) {
    return il_map_get(&records->revisions_by_version, version);
}

/* NULL if the two lie in different trees. */
static const char *common_ancestor(il_arena *arena, const il_records *records, const char *one,
                                   const char *other) {
    il_map ancestors = il_map_new_exact(arena);
    for (const il_revision *at = NULL; one; one = at ? at->parent : NULL) {
        il_map_put(&ancestors, one, one);
        at = revision_of(records, one);
    }
    while (other && !il_map_get(&ancestors, other))
        other = revision_of(records, other) ? revision_of(records, other)->parent : NULL;
    return other;
}

il_lateness il_revisions_between(il_arena *arena, const il_records *records, const il_route *route,
                                 const char *from, const char *to) {
    const char *meeting = common_ancestor(arena, records, from, to), *ends[] = {from, to};
    if (!meeting) return unrecorded(arena, route);
    il_lateness sum = {0};
    for (size_t i = 0; i < IL_COUNT(ends); i++)
        for (const char *version = ends[i]; !il_equal(version, meeting);) {
            const il_revision *revision = revision_of(records, version);
            const il_value *stored =
                il_get(il_record_value(arena, revision->changes), route->probe.key);
            il_lateness_add(arena, &sum,
                            stored ? get_lateness(arena, stored) : unrecorded(arena, route));
            version = revision->parent;
        }
    return sum;
}

/* A version, while the trees are being pruned. */
typedef struct node {
    const char *version;
    struct node *parent;
    bool is_used;   /* a table has it, or a build has read it */
    bool is_needed; /* it, or one below it, is used */
    size_t needed_children;
} node;

typedef struct forest {
    il_arena *arena;
    const il_records *records;
    il_map nodes;
} forest;

static node *node_of(forest *self, const char *version) {
    node *found = il_map_get(&self->nodes, version);
    if (!found) il_map_put(&self->nodes, version, found = IL_NEW(self->arena, node));
    found->version = version;
    return found;
}

static void mark_used(forest *self, const char *version) {
    node *at = version ? il_map_get(&self->nodes, version) : NULL;
    if (at) at->is_used = true;
    for (; at && !at->is_needed; at = at->parent) {
        at->is_needed = true;
        if (at->parent) at->parent->needed_children++;
    }
}

static void grow(forest *self) {
    const il_records *records = self->records;
    for (size_t i = 0; i < records->revisions.count; i++)
        node_of(self, records->revisions.items[i]->version)->parent =
            node_of(self, records->revisions.items[i]->parent);
    for (size_t i = 0; i < records->storages.count; i++)
        mark_used(self, records->storages.items[i]->version);
    for (size_t i = 0; i < records->builds.count; i++) {
        il_arena *scratch = il_arena_new();
        const il_value *models = il_readings_of(scratch, records->builds.items[i]).models;
        for (size_t j = 0; j < il_size(models); j++) mark_used(self, il_text(il_at(models, j)));
        il_arena_free(scratch);
    }
}

static bool stays(const node *at) { return at->is_used || at->needed_children > 1; }

/* A probe that only one of the two knows is dropped, and so counts as untraced. */
static const char *join_changes(il_arena *arena, const char *later, const char *earlier) {
    const il_value *one = il_record_value(arena, later), *other = il_record_value(arena, earlier);
    il_value *joined = il_object(arena);
    for (size_t i = 0; i < il_size(one); i++) {
        const il_member *member = &one->members.items[i];
        if (!il_get(other, member->key)) continue;
        il_lateness sum = get_lateness(arena, member->value);
        il_lateness_add(arena, &sum, get_lateness(arena, il_get(other, member->key)));
        put_lateness(joined, member->key, sum);
    }
    return il_json(arena, joined);
}

/* The revision from the nearest version above that stays; NULL if it is not needed any more. */
static const il_revision *compacted(forest *self, const il_revision *revision) {
    const node *own = node_of(self, revision->version), *above = own->parent;
    if (!stays(own)) return NULL;
    while (above && !stays(above)) above = above->parent;
    if (!above || above == own->parent) return above ? revision : NULL;
    il_revision *joined = IL_NEW(self->arena, il_revision);
    *joined = (il_revision){revision->version, above->version, revision->changes};
    for (const node *at = own->parent; at != above; at = at->parent)
        joined->changes = join_changes(self->arena, joined->changes,
                                       revision_of(self->records, at->version)->changes);
    return joined;
}

il_compaction il_revisions_compact(il_arena *arena, const il_records *records) {
    il_compaction result = {0};
    if (!records->revisions.count) return result;
    forest self = {arena, records, il_map_new_exact(arena)};
    grow(&self);
    for (size_t i = 0; i < records->revisions.count; i++) {
        const il_revision *revision = records->revisions.items[i];
        const il_revision *kept = compacted(&self, revision);
        if (!kept)
            IL_PUSH(arena, result.forgotten, revision);
        else if (kept != revision)
            IL_PUSH(arena, result.stored, kept);
    }
    return result;
}
