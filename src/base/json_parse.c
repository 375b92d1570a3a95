/* SQLite, which every build links, judges the JSON and decodes its escapes. The tree is put
 * together from the tokens of the valid text, because json_tree rounds numbers and knows no places.
 */
#include <assert.h>
#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/map.h"
#include "base/utf8.h"
#include "base/yaml.h"

#define SPACE " \t\r\n"
#define PUNCTUATION "[]{}:,"

/* Preparing costs more than reading a small text, so each thread keeps its statements. */
typedef struct statements {
    sqlite3 *database;
    sqlite3_stmt *is_valid, *unescape;
} statements;

static pthread_key_t statements_key;

static void close_statements(void *argument) {
    statements *prepared = argument;
    sqlite3_finalize(prepared->is_valid);
    sqlite3_finalize(prepared->unescape);
    sqlite3_close(prepared->database);
    free(prepared);
}

static void create_statements_key(void) { pthread_key_create(&statements_key, close_statements); }

static const statements *thread_statements(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_statements_key);
    statements *prepared = pthread_getspecific(statements_key);
    if (prepared) return prepared;
    prepared = il_heap_alloc(sizeof *prepared);
    sqlite3_open_v2(":memory:", &prepared->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                    NULL);
    sqlite3_prepare_v2(prepared->database, "SELECT 1 WHERE json_valid(?)", -1, &prepared->is_valid,
                       NULL);
    sqlite3_prepare_v2(prepared->database, "SELECT json_extract(?, '$')", -1, &prepared->unescape,
                       NULL);
    assert(prepared->is_valid && prepared->unescape);
    pthread_setspecific(statements_key, prepared);
    return prepared;
}

static bool is_valid(const char *text) {
    sqlite3_stmt *statement = thread_statements()->is_valid;
    sqlite3_bind_text(statement, 1, text, -1, SQLITE_STATIC);
    const bool valid = sqlite3_step(statement) == SQLITE_ROW;
    sqlite3_reset(statement);
    return valid;
}

static const char *unescaped(il_arena *arena, const char *quoted, size_t length) {
    sqlite3_stmt *statement = thread_statements()->unescape;
    sqlite3_bind_text64(statement, 1, quoted, length, SQLITE_STATIC, SQLITE_UTF8);
    sqlite3_step(statement);
    const char *text = il_strdup(arena, (const char *)sqlite3_column_text(statement, 0));
    assert(text);
    sqlite3_reset(statement);
    return text;
}

typedef struct token {
    const char *start, *end; /* equal at the end of the text */
    bool holds_nul;
} token;

static token token_after(const char *at) {
    at += strspn(at, SPACE);
    token next = {.start = at};
    if (*at == '"') {
        for (at++; *(at += strcspn(at, "\"\\")) == '\\'; at += at[1] ? 2 : 1)
            next.holds_nul |= strncmp(at, "\\u0000", strlen("\\u0000")) == 0;
        next.end = at + (*at == '"');
    } else {
        const size_t word = strcspn(at, SPACE PUNCTUATION "\"");
        next.end = at + (word ? word : *at != '\0');
    }
    return next;
}

/* The tokens that start before some place, up to the first that is past a limit. */
typedef struct outline {
    token last;
    int depth;
    char closers[IL_MAX_VALUE_DEPTH + 1];
} outline;

static outline outline_before(const char *text, const char *place) {
    outline seen = {.last = {text, text}};
    while (seen.depth <= IL_MAX_VALUE_DEPTH && !seen.last.holds_nul) {
        const token next = token_after(seen.last.end);
        if (next.start >= place) break;
        seen.last = next;
        const char first = *next.start;
        if (first == '[' || first == '{') seen.closers[seen.depth++] = first == '[' ? ']' : '}';
        if ((first == ']' || first == '}') && seen.depth) seen.depth--;
    }
    return seen;
}

static il_status fail_at(const char *text, const char *place, const char *reason, il_error *err) {
    size_t line = 1, column = 1;
    for (const char *at = text; at < place; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    return il_fail(err, IL_EDEFINITION, "invalid JSON at line %zu, column %zu: %s", line, column,
                   reason);
}

static bool can_be_completed(const char *text, const outline *seen) {
    static const char *const endings[] = {"", " 0", ":0", "\"\":0"};
    il_arena *arena = il_arena_new();
    il_buf completed = il_buf_new(arena);
    bool valid = false;
    for (size_t i = 0; !valid && i < IL_COUNT(endings); i++) {
        completed.length = 0;
        il_buf_add(&completed, text, (size_t)(seen->last.end - text));
        il_buf_puts(&completed, endings[i]);
        for (int level = seen->depth; level--;) il_buf_putc(&completed, seen->closers[level]);
        valid = is_valid(completed.text);
    }
    il_arena_free(arena);
    return valid;
}

/* The fault is the first token after which no ending would make the text valid. */
static il_status explain(il_arena *arena, const char *text, const char *end, il_error *err) {
    outline seen = outline_before(text, end);
    if (can_be_completed(text, &seen)) return fail_at(text, end, "the text ends too early", err);
    for (const char *sound = text; end - sound > 1;) {
        const char *middle = sound + (end - sound) / 2;
        seen = outline_before(text, middle);
        *(can_be_completed(text, &seen) ? &sound : &end) = middle;
    }
    const token fault = outline_before(text, end).last;
    const int shown = fault.end - fault.start < 40 ? (int)(fault.end - fault.start) : 40;
    return fail_at(text, fault.start,
                   il_utf8_mend(il_format(arena, "%.*s is not expected here", shown, fault.start)),
                   err);
}

static il_status check(il_arena *arena, const char *text, size_t length, il_error *err) {
    const char *end = text + strlen(text);
    const outline seen = outline_before(text, end);
    if (seen.depth > IL_MAX_VALUE_DEPTH)
        return fail_at(
            text, seen.last.start,
            il_format(arena, "nesting is deeper than the limit of %d levels", IL_MAX_VALUE_DEPTH),
            err);
    if (seen.last.holds_nul || end != text + length)
        return fail_at(text, seen.last.holds_nul ? seen.last.start : end,
                       "text cannot hold a NUL character (\\0)", err);
    return is_valid(text) ? IL_OK : explain(arena, text, end, err);
}

typedef struct reader {
    il_arena *arena, *scratch;
    const char *text;
    token current;
    il_error *err;
} reader;

/* To the next key, value or closing bracket. */
static char advance(reader *in) {
    do in->current = token_after(in->current.end);
    while (*in->current.start == ',' || *in->current.start == ':');
    return *in->current.start;
}

static il_status read_string(const reader *in, const char **text) {
    const char *start = in->current.start;
    const size_t length = (size_t)(in->current.end - start);
    *text = memchr(start, '\\', length) ? unescaped(in->arena, start, length)
                                        : il_strndup(in->arena, start + 1, length - 2);
    uint32_t code = 0;
    size_t step = 1;
    for (const char *at = *text; step && *at; at += step)
        step = *at & 0x80 ? il_utf8_decode(at, &code) : 1;
    return step ? IL_OK : fail_at(in->text, start, "the string is not UTF-8 text", in->err);
}

static il_status read_key(reader *in, il_map *keys, const char **key) {
    IL_TRY(read_string(in, key));
    if (il_map_get(keys, *key))
        return fail_at(in->text, in->current.start,
                       il_format(in->scratch, "the key \"%s\" is given twice", *key), in->err);
    il_map_put(keys, *key, *key);
    advance(in);
    return IL_OK;
}

static il_status read_value(reader *in, il_value **value);

static il_status read_members(reader *in, il_value *container) {
    il_map keys = il_map_new_exact(in->scratch);
    while (advance(in) != (container->kind == IL_OBJECT ? '}' : ']')) {
        il_member member = {0};
        if (container->kind == IL_OBJECT) IL_TRY(read_key(in, &keys, &member.key));
        IL_TRY(read_value(in, &member.value));
        IL_PUSH(in->arena, container->members, member);
    }
    return IL_OK;
}

static il_status read_value(reader *in, il_value **value) {
    const char first = *in->current.start;
    il_value *read = *value = il_null(in->arena);
    if (first == 'n') return IL_OK;
    if (first == '[' || first == '{') {
        read->kind = first == '[' ? IL_LIST : IL_OBJECT;
        return read_members(in, read);
    }
    if (first == '"') {
        read->kind = IL_STRING;
        return read_string(in, &read->text);
    }
    read->text =
        il_strndup(in->arena, in->current.start, (size_t)(in->current.end - in->current.start));
    read->kind = first == 't' || first == 'f' ? IL_BOOL : il_number_kind(read->text);
    return IL_OK;
}

il_status il_json_parse(il_arena *arena, const char *text, size_t length, il_value **value,
                        il_error *err) {
    il_arena *scratch = il_arena_new();
    text = il_strndup(scratch, text, length);
    reader in = {arena, scratch, text, token_after(text), err};
    il_status status = check(scratch, text, length, err);
    if (status == IL_OK) status = read_value(&in, value);
    il_arena_free(scratch);
    return status;
}
