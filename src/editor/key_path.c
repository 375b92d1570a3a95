#include "editor/key_path.h"

#include <string.h>

#include "project/config_keys.h"
#include "project/model_keys.h"
#include "project/unattended.h"
#include "sql/token.h"

/* A key whose value is open, or a bracket. */
typedef struct level {
    const char *key;
    char bracket;
    size_t column;
} level;

typedef IL_VEC(level) levels;

static size_t header_start(const char *text) {
    static const char marker[] = "interlace:";
    const size_t length = strlen(text);
    for (il_token token = {0};;) {
        token = il_token_scan(&il_duckdb, text, length, token.end);
        const char *at = text + token.start;
        const char *inside = il_starts_with(at, "/*") ? at + 2 + strspn(at + 2, " \t\n") : "";
        if (il_starts_with(inside, marker)) return (size_t)(inside - text) + strlen(marker);
        if (token.kind != IL_TOKEN_LINE_COMMENT && token.kind != IL_TOKEN_BLOCK_COMMENT) return 0;
    }
}

/* A cron step or a glob may hold the same two characters, but then no space follows. */
size_t il_header_end(const char *text) {
    const size_t start = header_start(text);
    const char *first = start ? strstr(text + start, "*/") : NULL, *end = first;
    while (end && !strchr(" \t\n", end[2])) end = strstr(end + 2, "*/");
    if (!first) return start ? strlen(text) + 1 : 0;
    return (size_t)((end ? end : first) - text) + 2;
}

static size_t last_bracket(levels open) {
    while (open.count && !open.items[open.count - 1].bracket) open.count--;
    return open.count;
}

/* The keys and brackets that are open at `end`. Sets `on_own_line` if no key of its line is. */
static levels open_levels(il_arena *arena, const char *at, const char *end, bool *on_own_line) {
    levels open = {0};
    for (const char *line = at; at < end;) {
        const size_t word = strcspn(at, " \n:,{}[]'\"");
        const char *next = at + (word ? word : 1);
        if (*at == '\n' && !last_bracket(open)) {
            line = at + 1;
            next = line + strspn(line, " -");
            *on_own_line = true;
            const size_t column = (size_t)((next < end ? next : end) - line);
            while (open.count && (next >= end || !strchr("\n#", *next)) &&
                   open.items[open.count - 1].column >= column)
                open.count--;
        } else if (*at == '#') {
            next = at + strcspn(at, "\n");
        } else if (*at == '\'' || *at == '"') {
            next += strcspn(next, (char[]){*at, '\n', '\0'});
            next += *next == *at;
        } else if (*at == '{' || *at == '[') {
            IL_PUSH(arena, open, {.bracket = *at});
        } else if (strchr(",}]", *at) && last_bracket(open)) {
            open.count = last_bracket(open) - (*at != ',');
        } else if (word && next < end && *next == ':') {
            IL_PUSH(arena, open, {il_strndup(arena, at, word), .column = (size_t)(at - line)});
            *on_own_line = false;
        }
        at = next;
    }
    return open;
}

const il_key *il_keys_within(il_arena *arena, const il_key *holder) {
    if (holder->read == il_read_receivers) return il_receiver.keys;
    if (!il_equal(holder->name, "checks")) return holder->keys;
    IL_VEC(il_key) types = {0};
    for (const il_choice *type = il_check_types; type->value < IL_CHECK_PYTHON; type++)
        IL_PUSH(arena, types,
                {type->name, IL_SHAPE_OBJECT, "a type of check",
                 .keys = il_check_keys((il_check_type)type->value)});
    IL_PUSH(arena, types, {0});
    return types.items;
}

static const il_key *descend(il_arena *arena, const il_key *holder, const char *name) {
    static const il_key column = {.shape = IL_SHAPE_OBJECT, .keys = il_column_keys};
    if (holder->read == il_read_columns) return &column;
    const il_key *keys = il_keys_within(arena, holder);
    return keys ? il_key_find(keys, name) : holder->each;
}

il_key_place il_key_place_at(il_arena *arena, const char *file, const char *text, size_t offset) {
    const bool is_file = il_ends_with(file, ".yaml") || il_ends_with(file, ".yml");
    const size_t start = is_file ? 0 : header_start(text);
    if (!is_file && (!start || offset < start || offset >= il_header_end(text)))
        return (il_key_place){0};
    il_key_place place = {true, il_equal(file, IL_CONFIG_FILE) ? &il_config_file : &il_model_header,
                          .takes_key = true};
    const levels open = open_levels(arena, text + start, text + offset, &place.takes_key);
    for (size_t i = 0; place.holder && i < open.count; i++)
        if (open.items[i].key)
            place.holder = descend(arena, place.holder, place.name = open.items[i].key);
    if (last_bracket(open)) place.takes_key = last_bracket(open) == open.count;
    return place;
}
