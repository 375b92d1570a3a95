#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

il_buf il_buf_new(il_arena *arena) {
    static char nothing[1];
    return (il_buf){.arena = arena, .text = nothing};
}

char *il_buf_extend(il_buf *buf, size_t length) {
    size_t needed = buf->length + length + 1;
    if (needed > buf->capacity) {
        size_t doubled = buf->capacity ? buf->capacity * 2 : 64;
        buf->capacity = needed > doubled ? needed : doubled;
        buf->text = memcpy(il_alloc(buf->arena, buf->capacity), buf->text, buf->length);
    }
    buf->length += length;
    buf->text[buf->length] = '\0';
    return buf->text + buf->length - length;
}

void il_buf_add(il_buf *buf, const char *bytes, size_t length) {
    if (length) memcpy(il_buf_extend(buf, length), bytes, length);
}

void il_buf_puts(il_buf *buf, const char *text) { il_buf_add(buf, text, strlen(text)); }

void il_buf_putc(il_buf *buf, char character) {
    if (buf->length + 2 > buf->capacity) {
        il_buf_add(buf, &character, 1);
        return;
    }
    buf->text[buf->length++] = character;
    buf->text[buf->length] = '\0';
}

void il_buf_printf(il_buf *buf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    il_buf_puts(buf, il_vformat(buf->arena, format, arguments));
    va_end(arguments);
}

bool il_equal(const char *left, const char *right) {
    return left && right ? strcmp(left, right) == 0 : left == right;
}

bool il_equal_nocase(const char *left, const char *right) {
    if (!left || !right) return left == right;
    while (*left && il_ascii_lower(*left) == il_ascii_lower(*right)) left++, right++;
    return !*left && !*right;
}

bool il_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *il_find_last(const char *bytes, char wanted, size_t length) {
    while (length--)
        if (bytes[length] == wanted) return bytes + length;
    return NULL;
}

bool il_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool il_is_one_of(const char *text, const char *const *words) {
    for (; *words; words++)
        if (il_equal_nocase(text, *words)) return true;
    return false;
}

char *il_lower(il_arena *arena, const char *text) {
    char *lower = il_strndup(arena, text, strlen(text));
    for (char *at = lower; *at; at++) *at = il_ascii_lower(*at);
    return lower;
}

bool il_parse_int(const char *text, int64_t *number) {
    char *end = NULL;
    errno = 0;
    long long parsed = strtoll(text, &end, 10);
    if (errno || end == text || *end) return false;
    *number = parsed;
    return true;
}

char *il_counted(il_arena *arena, int64_t count, const char *noun) {
    const char *digits = il_format(arena, "%" PRId64, count);
    il_buf buf = il_buf_new(arena);
    for (size_t left = strlen(digits); left; left--, digits++) {
        il_buf_putc(&buf, *digits);
        if (left > 1 && left % 3 == 1 && *digits != '-') il_buf_putc(&buf, ',');
    }
    il_buf_printf(&buf, " %s%s", noun, count == 1 ? "" : "s");
    return buf.text;
}

il_strings il_split(il_arena *arena, const char *text, const char *separators) {
    il_strings pieces = {0};
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators);
        IL_PUSH(arena, pieces, il_strndup(arena, text, length));
        text += length;
    }
    return pieces;
}

char *il_join(il_arena *arena, il_strings strings, const char *separator) {
    il_buf buf = il_buf_new(arena);
    for (size_t i = 0; i < strings.count; i++) {
        if (i) il_buf_puts(&buf, separator);
        il_buf_puts(&buf, strings.items[i]);
    }
    return buf.text;
}

char *il_join_first(il_arena *arena, il_strings strings, size_t most) {
    if (strings.count <= most) return il_join(arena, strings, ", ");
    return il_format(arena, "%s, and %zu more",
                     il_join(arena, (il_strings){strings.items, most}, ", "), strings.count - most);
}

bool il_strings_have(il_strings strings, const char *text) {
    for (size_t i = 0; i < strings.count; i++)
        if (il_equal_nocase(strings.items[i], text)) return true;
    return false;
}

static int compare_strings(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void il_strings_sort(il_strings strings) {
    if (strings.count)
        qsort((void *)strings.items, strings.count, sizeof *strings.items, compare_strings);
}
