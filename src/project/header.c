/* Splits a SQL model's file into its header and its query. */
#include <string.h>

#include "base/suggest.h"
#include "base/yaml.h"
#include "project/loading.h"
#include "project/model_keys.h"
#include "sql/token.h"

#define MARKER "interlace:"
#define SPACE " \t\r\n"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define HOW_TO_WRITE "a header is one block comment before the query: /* interlace: {key: value} */"

enum { MOST_ENDS_TRIED = 16 };

/* Where the YAML starts if this token opens a header, or else 0. */
static size_t header_start(const char *text, il_token token) {
    if (!il_starts_with(text + token.start, "/*")) return 0;
    const size_t marker = token.start + 2 + strspn(text + token.start + 2, SPACE);
    return il_starts_with(text + marker, MARKER) ? marker + strlen(MARKER) : 0;
}

/* Whether a comment that is no header was surely meant as one: a word like the marker, then a key.
 */
static bool resembles_header(il_arena *arena, const char *comment) {
    const char *at = comment + strspn(comment, "/*-!+" SPACE);
    size_t length = strspn(at, LETTERS);
    if (length < strlen(MARKER) - 3 || length > strlen(MARKER) + 1) return false;
    il_suggestion word = {.typed = il_strndup(arena, at, length)};
    il_suggest(&word, "interlace");
    if (!word.best || word.distance > 2) return false;
    at += length + strspn(at + length, ":{*-" SPACE);
    length = strspn(at, LETTERS);
    return at[length] == ':' && il_key_find(il_model_header.keys, il_strndup(arena, at, length));
}

/* A cron step looks like the end of a comment, but no query starts with a digit. */
static const char *next_end(const char *from) {
    const char *end = strstr(from, "*/");
    while (end && end[2] >= '0' && end[2] <= '9') end = strstr(end + 2, "*/");
    return end;
}

/* Returns where the query starts, or NULL. A quoted glob or pattern may also hold a comment's end,
 * so the header runs to the first one at which it is whole. */
static const char *read_header(il_loading *loading, il_definition *definition, const char *yaml,
                               il_location start) {
    il_error first = {0}, later = {0};
    il_value *raw = NULL;
    const char *end = next_end(yaml);
    if (!end) il_error_set(&first, IL_EDEFINITION, start, "the header is not closed by */");
    for (int tried = 1; end; tried++) {
        if (il_yaml_parse(loading->arena, yaml, (size_t)(end - yaml), start, &raw,
                          tried == 1 ? &first : &later) == IL_OK)
            break;
        end = tried < MOST_ENDS_TRIED ? next_end(end + 2) : NULL;
    }
    if (end)
        definition->keys = il_validate(&loading->problems, &il_model_header, "interlace", raw);
    else
        il_problem_take(&loading->problems, start, &first);
    il_error_clear(&first);
    il_error_clear(&later);
    return end ? end + 2 : NULL;
}

static void warn_of_late_header(il_loading *loading, const il_source *file, size_t length,
                                size_t offset) {
    if (!strstr(file->text + offset, MARKER)) return;
    il_token token = {.end = offset};
    do token = il_token_scan(&il_duckdb, file->text, length, token.end);
    while (token.kind != IL_TOKEN_END && !header_start(file->text, token));
    if (token.kind != IL_TOKEN_END)
        il_problem_warn(&loading->problems, il_source_locate(file, token.start), HOW_TO_WRITE,
                        "this comment is not read as a header");
}

void il_split_header(il_loading *loading, il_definition *definition) {
    const size_t length = strlen(definition->source);
    const il_source file = {definition->source, {definition->location.file, 1, 1}};
    const char *query = file.text;
    for (il_token token = {0};;) {
        token = il_token_scan(&il_duckdb, file.text, length, token.end);
        const size_t yaml = header_start(file.text, token);
        if (yaml)
            query =
                read_header(loading, definition, file.text + yaml, il_source_locate(&file, yaml));
        if (yaml || (token.kind != IL_TOKEN_LINE_COMMENT && token.kind != IL_TOKEN_BLOCK_COMMENT))
            break;
        if (!resembles_header(loading->arena, file.text + token.start)) continue;
        il_hint(il_problem(&loading->problems, il_source_locate(&file, token.start),
                           "this comment is not written as a header"),
                HOW_TO_WRITE);
        break;
    }
    if (!query) return;
    definition->query = query;
    definition->query_start = il_source_locate(&file, (size_t)(query - file.text));
    warn_of_late_header(loading, &file, length, (size_t)(query - file.text));
}

void il_read_sql_model(il_loading *loading, il_definition *definition) {
    char *text = NULL;
    size_t length = 0;
    il_error err = {0};
    if (!definition->source &&
        il_config_read_file(loading->arena, loading->config, definition->location.file, &text,
                            &length, &err) == IL_OK)
        definition->source = text;
    if (definition->source)
        il_split_header(loading, definition);
    else
        il_problem_take(&loading->problems, definition->location, &err);
}
