/* Memory with one lifetime, freed at once. An arena is for one thread at a time.
 * Running out of memory aborts. */
#ifndef IL_BASE_ARENA_H
#define IL_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IL_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))
#define IL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct il_arena il_arena;

il_arena *il_arena_new(void);
void il_arena_free(il_arena *arena); /* takes NULL */
/* Frees `child` together with `arena`. */
void il_arena_adopt(il_arena *arena, il_arena *child);

/* Zeroed, and aligned for any type. */
void *il_alloc(il_arena *arena, size_t size) __attribute__((returns_nonnull));
#define IL_NEW(arena, type) ((type *)il_alloc(arena, sizeof(type)))
#define IL_NEW_ARRAY(arena, type, count) ((type *)il_alloc(arena, sizeof(type) * (count)))

/* Zeroed heap memory for handles that `free` releases. */
void *il_heap_alloc(size_t size) __attribute__((returns_nonnull));

char *il_strdup(il_arena *arena, const char *text); /* NULL stays NULL */
char *il_strndup(il_arena *arena, const char *text, size_t length);
char *il_format(il_arena *arena, const char *format, ...) IL_PRINTF(2, 3);
char *il_vformat(il_arena *arena, const char *format, va_list arguments) IL_PRINTF(2, 0);

/* A growable array, empty when zeroed. Pushing may move the items. */
#define IL_VEC(type)                                                                               \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }
void *il_enlarge(il_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
/* `items`, or a copy of them, with room for one more. */
static inline void *il_grow(il_arena *arena, void *items, size_t count, size_t *capacity,
                            size_t item_size) {
    return items && count < *capacity ? items
                                      : il_enlarge(arena, items, count, capacity, item_size);
}
/* Gives an empty array room for exactly so many items. */
#define IL_RESERVE(arena, vector, room)                                                            \
    do {                                                                                           \
        (vector).capacity = (room);                                                                \
        if ((vector).capacity)                                                                     \
            (vector).items = IL_NEW_ARRAY(arena, __typeof__(*(vector).items), (vector).capacity);  \
    } while (0)
#define IL_PUSH(arena, vector, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(vector).items) il_pushed = __VA_ARGS__;                                       \
        (vector).items = (__typeof__((vector).items))il_grow(arena, (void *)(vector).items,        \
                                                             (vector).count, &(vector).capacity,   \
                                                             sizeof(__typeof__(il_pushed)));       \
        (vector).items[(vector).count++] = il_pushed;                                              \
    } while (0)

#endif
