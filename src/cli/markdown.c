#include "cli/markdown.h"

#include <string.h>

#include "base/text.h"
#include "cli/output.h"

const char *il_markdown_text(il_arena *arena, const char *text) {
    il_buf escaped = il_buf_new(arena);
    for (const char *at = il_one_line(arena, text ? text : ""); *at; at++) {
        bool inside_word = *at == '_' && escaped.length && at[-1] != ' ' && at[-1] != '_' &&
                           at[1] && !strchr(" _.", at[1]);
        if (strchr("\\`*_[]<>|~&#@$", *at) && !inside_word) il_buf_putc(&escaped, '\\');
        il_buf_putc(&escaped, *at);
    }
    return escaped.text;
}

const char *il_markdown_fence(il_arena *arena, const char *code) {
    size_t length = strlen("```");
    for (const char *at = code; (at = strchr(at, '`')); at += strspn(at, "`"))
        if (strspn(at, "`") >= length) length = strspn(at, "`") + 1;
    return memset(il_alloc(arena, length + 1), '`', length);
}
