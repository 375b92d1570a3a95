#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
/* One block per allocation, so that the sanitizer sees overruns. */
enum { FIRST_BLOCK = 0, LARGEST_BLOCK = 0 };
#else
enum { FIRST_BLOCK = 4096, LARGEST_BLOCK = 1 << 20 };
#endif

typedef struct block {
    struct block *next;
    alignas(max_align_t) char bytes[];
} block;

struct il_arena {
    block *blocks;
    char *next_free;
    size_t left, block_size;
    il_arena *first_child, *sibling;
};

static void *or_abort(void *memory) {
    if (memory) return memory;
    (void)fputs("interlace: out of memory\n", stderr);
    abort();
}

void *il_heap_alloc(size_t size) { return or_abort(calloc(1, size ? size : 1)); }

il_arena *il_arena_new(void) {
    il_arena *arena = il_heap_alloc(sizeof *arena);
    arena->block_size = FIRST_BLOCK;
    return arena;
}

void il_arena_free(il_arena *arena) {
    if (!arena) return;
    for (il_arena *child = arena->first_child, *next; child; child = next) {
        next = child->sibling;
        il_arena_free(child);
    }
    for (block *current = arena->blocks, *next; current; current = next) {
        next = current->next;
        free(current);
    }
    free(arena);
}

void il_arena_adopt(il_arena *arena, il_arena *child) {
    child->sibling = arena->first_child;
    arena->first_child = child;
}

static char *add_block(il_arena *arena, block *added) {
    added->next = arena->blocks;
    arena->blocks = added;
    return added->bytes;
}

static bool wants_own_block(const il_arena *arena, size_t size) {
    return size >= arena->block_size / 4;
}

/* Not zeroed, so that the unused end of a block is never touched. What must be aligned comes from
 * the start of the free space, and text from its end. */
static char *take(il_arena *arena, size_t size, bool is_text) {
    if (size > arena->left || !arena->next_free) {
        arena->next_free = add_block(arena, or_abort(malloc(sizeof(block) + arena->block_size)));
        arena->left = arena->block_size;
        if (arena->block_size * 2 <= LARGEST_BLOCK) arena->block_size *= 2;
    }
    arena->left -= size;
    if (is_text) return arena->next_free + arena->left;
    arena->next_free += size;
    return arena->next_free - size;
}

void *il_alloc(il_arena *arena, size_t size) {
    if (wants_own_block(arena, size)) return add_block(arena, il_heap_alloc(sizeof(block) + size));
    const size_t rounded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    return memset(take(arena, rounded, false), 0, rounded);
}

char *il_strndup(il_arena *arena, const char *text, size_t length) {
    char *copy = wants_own_block(arena, length + 1) ? il_alloc(arena, length + 1)
                                                    : take(arena, length + 1, true);
    if (length) memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *il_strdup(il_arena *arena, const char *text) {
    return text ? il_strndup(arena, text, strlen(text)) : NULL;
}

char *il_vformat(il_arena *arena, const char *format, va_list arguments) {
    char short_text[256];
    va_list again;
    va_copy(again, arguments);
    int written = vsnprintf(short_text, sizeof short_text, format, arguments);
    size_t length = written < 0 ? 0 : (size_t)written;
    const bool is_short = length < sizeof short_text;
    char *text = is_short ? il_strndup(arena, short_text, length) : il_alloc(arena, length + 1);
    if (!is_short) (void)vsnprintf(text, length + 1, format, again);
    va_end(again);
    return text;
}

char *il_format(il_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = il_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *il_enlarge(il_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    *capacity = count < 2 ? 4 : count * 2;
    void *larger = il_alloc(arena, *capacity * item_size);
    if (items) memcpy(larger, items, count * item_size);
    return larger;
}
