#include "sql/rename/editor.h"

#include <assert.h>
#include <string.h>

bool il_is_plain_name(const il_dialect *dialect, const char *name) {
    static const char *const reserved[] = {
        "analyse",    "analyze",   "asc",       "cast",       "check",     "collate",  "column",
        "constraint", "create",    "default",   "deferrable", "desc",      "describe", "do",
        "foreign",    "grant",     "initially", "lambda",     "only",      "placing",  "primary",
        "references", "returning", "show",      "similar",    "summarize", "table",    "to",
        "unique",     "user",      NULL};
    const unsigned shaping =
        IL_CLAUSE | IL_JOINING | IL_INFIX | IL_PREFIX | IL_POSTFIX | IL_CONSTANT;
    return il_is_bare_name(name) &&
           !(dialect->naming.folds && !dialect->naming.upper_case &&
             strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")) &&
           !il_keyword_has(il_keyword_find(dialect, name, strlen(name)), shaping) &&
           !il_is_one_of(name, reserved);
}

il_editor il_editor_open(il_arena *arena, const il_query *query) {
    il_tree *tree = NULL;
    il_error err = {0};
    const il_status status = il_tree_parse(arena, query->text, &tree, &err);
    assert(status == IL_OK); /* it was parsed before */
    return (il_editor){tree, IL_NEW_ARRAY(arena, const char *, tree->count),
                       IL_NEW_ARRAY(arena, const char *, tree->count),
                       IL_NEW_ARRAY(arena, const char *, tree->count),
                       IL_NEW_ARRAY(arena, uint32_t, tree->count)};
}

const char *il_token_text(const il_tree *tree, uint32_t token) {
    const il_lexeme *at = &tree->tokens[token];
    return il_strndup(tree->arena, tree->text->buf.text + at->start, at->end - at->start);
}

bool il_token_names(const il_tree *tree, uint32_t token, const char *name) {
    const uint8_t kind = tree->tokens[token].kind;
    return (kind == IL_TOKEN_WORD || kind == IL_TOKEN_QUOTED) &&
           il_equal_nocase(il_tree_name(tree, token), name);
}

bool il_select_is_value(const il_tree *tree, const il_select *select) {
    for (size_t i = 0; i < tree->subqueries.count; i++) {
        const il_statement *subquery = tree->subqueries.items[i];
        if (subquery && subquery->terms.count == 1 && subquery->terms.items[0].select == select)
            return true;
    }
    return false;
}

void il_editor_rename(il_editor *editor, uint32_t token, const char *name) {
    const il_tree *tree = editor->tree;
    editor->instead[token] =
        tree->tokens[token].kind == IL_TOKEN_QUOTED
            ? il_sql_format(tree->arena, tree->text->dialect, "%I", name)->buf.text
            : name;
}

void il_editor_replace(il_editor *editor, il_span span, const char *text) {
    editor->instead[span.start] = text;
    editor->covers[span.start] = span.end - span.start - 1;
}

void il_editor_append(il_editor *editor, uint32_t token, const char *text) {
    editor->after[token] = il_format(editor->tree->arena, "%s%s",
                                     editor->after[token] ? editor->after[token] : "", text);
}

bool il_editor_touches(const il_editor *editor, il_span span) {
    for (uint32_t at = span.start; at < span.end; at++)
        if (editor->before[at] || editor->instead[at] || editor->after[at]) return true;
    return false;
}

il_text_edits il_editor_finish(const il_editor *editor) {
    const il_tree *tree = editor->tree;
    il_text_edits edits = {0};
    for (uint32_t at = 0; at < tree->count; at += editor->covers[at] + 1) {
        const uint32_t last = at + editor->covers[at];
        if (!il_editor_touches(editor, (il_span){at, last + 1})) continue;
        IL_PUSH(tree->arena, edits,
                {tree->tokens[at].start, tree->tokens[last].end,
                 il_format(tree->arena, "%s%s%s", editor->before[at] ? editor->before[at] : "",
                           editor->instead[at] ? editor->instead[at] : il_token_text(tree, at),
                           editor->after[last] ? editor->after[last] : "")});
    }
    return edits;
}
