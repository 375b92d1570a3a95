#include "base/map.h"

#include "base/text.h"

typedef struct il_map_slot {
    const char *key;
    const void *value;
    uint64_t hash;
} slot;

il_map il_map_new(il_arena *arena) { return (il_map){.arena = arena}; }

il_map il_map_new_exact(il_arena *arena) { return (il_map){.arena = arena, .exact_case = true}; }

static uint64_t hash_key(const il_map *map, const char *key) {
    uint64_t hash = 14695981039346656037U; /* FNV-1a */
    for (; *key; key++)
        hash = (hash ^ (uint8_t)(map->exact_case ? *key : il_ascii_lower(*key))) * 1099511628211U;
    return hash ^ (hash >> 32);
}

static slot *find_slot(const il_map *map, const char *key, uint64_t hash) {
    for (size_t at = hash;; at++) {
        slot *candidate = &map->slots[at & (map->capacity - 1)];
        if (!candidate->key) return candidate;
        if (candidate->hash == hash &&
            (map->exact_case ? il_equal : il_equal_nocase)(candidate->key, key))
            return candidate;
    }
}

void *il_map_get(const il_map *map, const char *key) {
    return map->count ? (void *)find_slot(map, key, hash_key(map, key))->value : NULL;
}

static void grow(il_map *map) {
    const il_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 8;
    map->slots = IL_NEW_ARRAY(map->arena, slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key) *find_slot(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

void il_map_put(il_map *map, const char *key, const void *value) {
    if (map->count * 2 >= map->capacity) grow(map);
    uint64_t hash = hash_key(map, key);
    slot *found = find_slot(map, key, hash);
    if (!found->key) map->count++;
    *found = (slot){key, value, hash};
}

il_strings il_map_keys(il_arena *arena, const il_map *map) {
    il_strings keys = {0};
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key) IL_PUSH(arena, keys, map->slots[i].key);
    return keys;
}
