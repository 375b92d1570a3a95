#include "plan/records.h"

#include <stdlib.h>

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
