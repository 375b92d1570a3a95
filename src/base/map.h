/* A hash map from strings to pointers. It borrows its keys. Concurrent reads are safe. */
#ifndef IL_BASE_MAP_H
#define IL_BASE_MAP_H

#include "base/text.h"

typedef struct il_map {
    il_arena *arena;
    struct il_map_slot *slots;
    size_t count, capacity;
    bool exact_case;
} il_map;

il_map il_map_new(il_arena *arena); /* keys match in any letter case, as names do */
il_map il_map_new_exact(il_arena *arena);
void *il_map_get(const il_map *map, const char *key); /* NULL when absent; a zeroed map is empty */
void il_map_put(il_map *map, const char *key, const void *value);
/* Its keys, in no order. */
il_strings il_map_keys(il_arena *arena, const il_map *map);

#endif
