#include "plan/diff.h"

#include <string.h>

#include "base/text.h"

enum { CONTEXT = 3, MOST_CELLS = 4 << 20, MOST_SHOWN = 2000 };

typedef struct line {
    const char *text;
    size_t length;
    char mark; /* ' ', '-' or '+' */
} line;

typedef IL_VEC(line) lines;

static lines split_lines(il_arena *arena, const char *text) {
    lines result = {0};
    while (text && *text) {
        const char *end = text + strcspn(text, "\n");
        IL_PUSH(arena, result, {text, (size_t)(end - text) - (end > text && end[-1] == '\r')});
        text = *end ? end + 1 : end;
    }
    return result;
}

static bool same(line left, line right) {
    return left.length == right.length && !memcmp(left.text, right.text, left.length);
}

static void keep(il_arena *arena, lines *script, line kept, char mark) {
    kept.mark = mark;
    IL_PUSH(arena, *script, kept);
}

/* Cell (i, j) is how many lines old[i..] and new[j..] share in order. NULL when too large. */
static uint16_t *count_shared(il_arena *arena, const line *old, size_t old_count, const line *new,
                              size_t new_count) {
    const size_t width = new_count + 1;
    if ((old_count + 1) * width > MOST_CELLS) return NULL;
    uint16_t *shared = IL_NEW_ARRAY(arena, uint16_t, (old_count + 1) * width);
    for (size_t i = old_count; i--;) {
        for (size_t j = new_count; j--;) {
            uint16_t *cell = &shared[(i * width) + j];
            *cell = cell[width] > cell[1] ? cell[width] : cell[1];
            if (same(old[i], new[j])) *cell = cell[width + 1] + 1;
        }
    }
    return shared;
}

static void align(il_arena *arena, lines *script, const line *old, size_t old_count,
                  const line *new, size_t new_count) {
    const uint16_t *shared = count_shared(arena, old, old_count, new, new_count);
    size_t i = 0, j = 0;
    while (shared && i < old_count && j < new_count) {
        const uint16_t *cell = &shared[(i * (new_count + 1)) + j];
        if (same(old[i], new[j])) {
            keep(arena, script, old[i++], ' ');
            j++;
        } else if (cell[new_count + 1] >= cell[1]) {
            keep(arena, script, old[i++], '-');
        } else {
            keep(arena, script, new[j++], '+');
        }
    }
    while (i < old_count) keep(arena, script, old[i++], '-');
    while (j < new_count) keep(arena, script, new[j++], '+');
}

/* Every line of both texts, marked. */
static lines make_script(il_arena *arena, lines old, lines new) {
    const size_t shorter = old.count < new.count ? old.count : new.count;
    size_t head = 0, tail = 0;
    while (head < shorter && same(old.items[head], new.items[head])) head++;
    while (head + tail < shorter &&
           same(old.items[old.count - 1 - tail], new.items[new.count - 1 - tail]))
        tail++;
    lines script = {0};
    for (size_t i = 0; i < head; i++) keep(arena, &script, old.items[i], ' ');
    align(arena, &script, old.count ? old.items + head : NULL, old.count - head - tail,
          new.count ? new.items + head : NULL, new.count - head - tail);
    for (size_t i = old.count - tail; i < old.count; i++) keep(arena, &script, old.items[i], ' ');
    return script;
}

/* Just past the context of the last change that belongs with the one at `first`. */
static size_t hunk_end(lines script, size_t first) {
    size_t last = first;
    for (size_t at = first; at < script.count && at - last <= (2 * CONTEXT) + 1; at++)
        if (script.items[at].mark != ' ') last = at;
    return last + 1 + CONTEXT < script.count ? last + 1 + CONTEXT : script.count;
}

static size_t count_without(lines script, size_t start, size_t end, char mark) {
    size_t count = 0;
    for (size_t at = start; at < end; at++) count += script.items[at].mark != mark;
    return count;
}

static void print_hunks(il_buf *out, lines script) {
    size_t done = 0, old_line = 0, new_line = 0, shown = 0;
    for (size_t first = 0; first < script.count; first++) {
        if (first < done || script.items[first].mark == ' ') continue;
        const size_t start = first > CONTEXT ? first - CONTEXT : 0, end = hunk_end(script, first);
        const size_t old_count = count_without(script, start, end, '+');
        const size_t new_count = count_without(script, start, end, '-');
        old_line += start - done;
        new_line += start - done;
        il_buf_printf(out, "@@ -%zu,%zu +%zu,%zu @@\n", old_line + (old_count > 0), old_count,
                      new_line + (new_count > 0), new_count);
        for (done = start; done < end; done++) {
            if (shown++ == MOST_SHOWN) {
                il_buf_puts(out, "\\ The rest is not shown\n");
                return;
            }
            il_buf_putc(out, script.items[done].mark);
            il_buf_add(out, script.items[done].text, script.items[done].length);
            il_buf_putc(out, '\n');
        }
        old_line += old_count;
        new_line += new_count;
    }
}

const char *il_text_diff(il_arena *arena, const char *before, const char *after) {
    if (il_equal(before, after)) return NULL;
    il_arena *scratch = il_arena_new();
    il_buf out = il_buf_new(arena);
    print_hunks(&out,
                make_script(scratch, split_lines(scratch, before), split_lines(scratch, after)));
    il_arena_free(scratch);
    return out.length ? out.text : NULL;
}
