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

void *il_heap_alloc(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    if (!memory) {
        (void)fputs("interlace: out of memory\n", stderr);
        abort();
    }
    return memory;
}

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

static char *add_block(il_arena *arena, size_t size) {
    block *added = il_heap_alloc(sizeof *added + size);
    added->next = arena->blocks;
    arena->blocks = added;
    return added->bytes;
}

void *il_alloc(il_arena *arena, size_t size) {
    if (size >= arena->block_size / 4) return add_block(arena, size);
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > arena->left || !arena->next_free) {
        arena->next_free = add_block(arena, arena->block_size);
        arena->left = arena->block_size;
        if (arena->block_size * 2 <= LARGEST_BLOCK) arena->block_size *= 2;
    }
    void *memory = arena->next_free;
    arena->next_free += size;
    arena->left -= size;
    return memory;
}

char *il_strndup(il_arena *arena, const char *text, size_t length) {
    char *copy = il_alloc(arena, length + 1);
    if (length) memcpy(copy, text, length);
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
    char *text = il_alloc(arena, length + 1);
    if (length < sizeof short_text)
        memcpy(text, short_text, length);
    else
        (void)vsnprintf(text, length + 1, format, again);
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

void *il_grow(il_arena *arena, void *items, size_t count, size_t *capacity, size_t item_size) {
    if (items && count < *capacity) return items;
    *capacity = count < 2 ? 4 : count * 2;
    void *larger = il_alloc(arena, *capacity * item_size);
    if (items) memcpy(larger, items, count * item_size);
    return larger;
}
