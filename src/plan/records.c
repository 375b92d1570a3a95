#include "plan/records.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"

const il_value *il_record_value(il_arena *arena, const char *field) {
    il_value *value = NULL;
    il_error damage = {0};
    if (field && il_json_parse(arena, field, strlen(field), &value, &damage) != IL_OK) value = NULL;
    il_error_clear(&damage);
    return value;
}

bool il_inputs_same(il_inputs left, il_inputs right) {
    bool same = left.kind == IL_INPUTS_WHOLE && right.kind == IL_INPUTS_WHOLE &&
                left.versions.count == right.versions.count;
    for (size_t i = 0; same && i < left.versions.count; i++)
        same = il_equal(left.versions.items[i], right.versions.items[i]);
    return same;
}

il_environment *il_environment_new(il_arena *arena, const char *name) {
    il_environment *environment = IL_NEW(arena, il_environment);
    environment->name = name;
    environment->by_model = il_map_new(arena);
    return environment;
}

void il_environment_add(il_arena *arena, il_environment *environment, il_entry *entry) {
    IL_PUSH(arena, environment->entries, entry);
    il_map_put(&environment->by_model, entry->model, entry);
}

il_environment *il_records_environment(il_arena *arena, const il_records *records,
                                       const char *name) {
    for (size_t i = 0; i < records->environments.count; i++)
        if (il_equal(records->environments.items[i]->name, name))
            return records->environments.items[i];
    return il_environment_new(arena, name);
}

/* Storages and builds both begin with their id. */
static int compare_id(const void *wanted, const void *item) {
    int64_t left = *(const int64_t *)wanted, right = **(const int64_t *const *)item;
    return (left > right) - (left < right);
}

static void *find_by_id(const void *items, size_t count, int64_t id) {
    void *const *found =
        count ? (void *const *)bsearch(&id, items, count, sizeof(void *), compare_id) : NULL;
    return found ? *found : NULL;
}

il_storage *il_records_storage(const il_records *records, int64_t id) {
    return find_by_id((const void *)records->storages.items, records->storages.count, id);
}

il_build *il_records_build(const il_records *records, int64_t id) {
    return find_by_id((const void *)records->builds.items, records->builds.count, id);
}

void il_records_add_revision(il_arena *arena, il_records *records, il_revision revision) {
    il_revision *added = IL_NEW(arena, il_revision);
    *added = revision;
    IL_PUSH(arena, records->revisions, added);
    il_map_put(&records->revisions_by_version, added->version, added);
}

int64_t il_records_objects(const il_records *records) {
    int64_t count = 0;
    for (size_t i = 0; i < records->storages.count; i++)
        count += records->storages.items[i]->kind != IL_STORED_DELIVERY;
    return count;
}

int64_t il_environment_views(const il_environment *environment) {
    int64_t count = 0;
    for (size_t i = 0; i < environment->entries.count; i++)
        count += il_entry_has_view(environment->entries.items[i]);
    return count;
}

bool il_entry_same(const il_entry *left, const il_entry *right) {
    return left && left->build == right->build && il_equal(left->fingerprint, right->fingerprint) &&
           il_equal(left->checks_digest, right->checks_digest);
}
