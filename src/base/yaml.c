#include "base/yaml.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/map.h"

/* Aliases share nodes, so a few lines could otherwise stand for billions of values. */
enum { MAX_ALIASED_VALUES = 1000000 };

typedef struct anchor {
    il_value *value;
    size_t values;
} anchor;

typedef struct reader {
    il_arena *arena;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    il_location start;
    il_map anchors;
    size_t values, aliased_values;
    il_error *err;
} reader;

static il_location place(const reader *in, yaml_mark_t mark) {
    if (!in->start.file) return (il_location){0};
    int first_column = mark.line == 0 && in->start.column ? in->start.column : 1;
    return (il_location){in->start.file, in->start.line + (int)mark.line,
                         first_column + (int)mark.column};
}

static il_status syntax_error(const reader *in) {
    const yaml_parser_t *parser = &in->parser;
    yaml_mark_t mark = parser->problem_mark;
    if (parser->error == YAML_READER_ERROR)
        for (size_t i = 0; i < parser->problem_offset; i++) mark.line += in->text[i] == '\n';
    const char *problem = parser->problem ? parser->problem : "unreadable text";
    il_error_set(in->err, IL_EDEFINITION, place(in, mark), "invalid YAML: %s%s%s", problem,
                 parser->context ? " " : "", parser->context ? parser->context : "");
    if (strstr(problem, "mapping values are not allowed"))
        il_hint(in->err, "put quotes around a value that holds \": \", or check the indentation");
    else if (strstr(problem, "cannot start any token") || strstr(problem, "tab character"))
        il_hint(in->err, "indent with spaces, not tabs, and quote a value that starts with @ or `");
    else if (strstr(problem, "expected alphabetic"))
        il_hint(in->err, "put quotes around a value that starts with * or &");
    else if (strstr(problem, "escape") || strstr(problem, "hexdecimal"))
        il_hint(in->err, "put single quotes around a value that holds backslashes");
    return IL_EDEFINITION;
}

static il_status advance(reader *in) {
    yaml_event_delete(&in->event);
    if (!yaml_parser_parse(&in->parser, &in->event)) return syntax_error(in);
    if (in->event.type == YAML_SCALAR_EVENT &&
        memchr(in->event.data.scalar.value, '\0', in->event.data.scalar.length))
        return il_fail_at(in->err, IL_EDEFINITION, place(in, in->event.start_mark),
                          "text cannot hold a NUL character (\\0)");
    return IL_OK;
}

il_value_kind il_number_kind(const char *text) {
    static const char digits[] = "0123456789";
    il_value_kind kind = IL_INT;
    text += *text == '-';
    size_t length = strspn(text, digits);
    if (!length || (length > 1 && *text == '0')) return IL_STRING;
    text += length;
    if (*text == '.') {
        length = strspn(text + 1, digits);
        if (!length) return IL_STRING;
        text += length + 1;
        kind = IL_FLOAT;
    }
    if (*text == 'e' || *text == 'E') {
        text += 1 + (text[1] == '+' || text[1] == '-');
        length = strspn(text, digits);
        if (!length) return IL_STRING;
        text += length;
        kind = IL_FLOAT;
    }
    return *text ? IL_STRING : kind;
}

static const char *in_base_ten(il_arena *arena, const char *digits, int base) {
    const size_t length = strspn(digits, base == 8 ? "01234567" : "0123456789abcdefABCDEF");
    if (!length || length > 8 || digits[length]) return NULL;
    return il_format(arena, "%lld", strtoll(digits, NULL, base));
}

const char *il_number_spelling(il_arena *arena, const char *text) {
    static const char digits[] = "0123456789";
    if (il_starts_with(text, "0x")) return in_base_ten(arena, text + 2, 16);
    if (il_starts_with(text, "0o")) return in_base_ten(arena, text + 2, 8);
    if (*text == '+' && strspn(text + 1, digits) > 6) return NULL;
    il_buf number = il_buf_new(arena);
    if (*text == '-') il_buf_putc(&number, '-');
    text += *text == '-' || *text == '+';
    const size_t leading = strspn(text, digits);
    if (!leading && (*text != '.' || !strspn(text + 1, digits))) return NULL;
    il_buf_add(&number, leading ? text : "0", leading ? leading : 1);
    for (text += leading; leading <= 3 && *text == '_' && strspn(text + 1, digits) == 3; text += 4)
        il_buf_add(&number, text + 1, 3);
    if (*text == '.' && !strspn(text + 1, digits))
        il_buf_printf(&number, ".0%s", text + 1);
    else
        il_buf_puts(&number, text);
    return il_number_kind(number.text) == IL_STRING ? NULL : number.text;
}

static il_value *scalar(const reader *in) {
    const char *text = (const char *)in->event.data.scalar.value;
    if (!in->event.data.scalar.plain_implicit) return il_string(in->arena, text);
    if (!*text || il_equal(text, "~") || il_equal_nocase(text, "null")) return il_null(in->arena);
    if (il_equal_nocase(text, "true")) return il_bool(in->arena, true);
    if (il_equal_nocase(text, "false")) return il_bool(in->arena, false);
    il_value *value = il_scalar(in->arena, il_number_kind(text), text);
    value->plain = true;
    return value;
}

static il_status read_value(reader *in, int depth, il_value **value);

static il_status read_list(reader *in, int depth, il_value *list) {
    for (;;) {
        IL_TRY(advance(in));
        if (in->event.type == YAML_SEQUENCE_END_EVENT) return IL_OK;
        il_value *item = NULL;
        IL_TRY(read_value(in, depth + 1, &item));
        il_add(list, item);
    }
}

static bool holds_defaults(const il_value *value) {
    for (size_t i = 0; value->kind == IL_LIST && i < value->members.count; i++)
        if (value->members.items[i].value->kind != IL_OBJECT) return false;
    return value->kind == IL_LIST || value->kind == IL_OBJECT;
}

/* `<<: *defaults` gives the keys that the mapping does not set itself. */
static void merge_defaults(il_value *object, il_map *keys, const il_value *defaults) {
    for (size_t i = 0; i < il_size(defaults); i++) {
        const il_member member = defaults->members.items[i];
        if (!member.key) {
            merge_defaults(object, keys, member.value);
        } else if (!il_map_get(keys, member.key)) {
            il_map_put(keys, member.key, member.key);
            IL_PUSH(object->arena, object->members, member);
        }
    }
}

static il_status read_object(reader *in, int depth, il_value *object) {
    il_map keys = il_map_new_exact(in->arena);
    const il_value *defaults = NULL;
    for (;;) {
        IL_TRY(advance(in));
        if (in->event.type == YAML_MAPPING_END_EVENT) break;
        il_member member = {.location = place(in, in->event.start_mark)};
        if (in->event.type != YAML_SCALAR_EVENT)
            return il_fail_at(in->err, IL_EDEFINITION, member.location,
                              "invalid YAML: a key must be plain text");
        member.key = il_strdup(in->arena, (const char *)in->event.data.scalar.value);
        bool merges = in->event.data.scalar.plain_implicit && il_equal(member.key, "<<");
        if (il_map_get(&keys, member.key))
            return il_fail_at(in->err, IL_EDEFINITION, member.location,
                              "the key \"%s\" is given twice", member.key);
        il_map_put(&keys, member.key, member.key);
        IL_TRY(advance(in));
        IL_TRY(read_value(in, depth + 1, &member.value));
        if (merges && !holds_defaults(member.value))
            return il_fail_at(in->err, IL_EDEFINITION, member.location,
                              "invalid YAML: << takes a mapping, or a list of mappings");
        if (merges)
            defaults = member.value;
        else
            IL_PUSH(in->arena, object->members, member);
    }
    if (defaults) merge_defaults(object, &keys, defaults);
    return IL_OK;
}

static il_status too_deep(const reader *in, il_location location) {
    return il_fail_at(in->err, IL_EDEFINITION, location,
                      "nesting is deeper than the limit of %d levels", IL_MAX_VALUE_DEPTH);
}

static bool fits(const il_value *value, int depth) {
    if (value->kind != IL_LIST && value->kind != IL_OBJECT) return true;
    for (size_t i = 0; i < value->members.count; i++)
        if (!fits(value->members.items[i].value, depth + 1)) return false;
    return depth < IL_MAX_VALUE_DEPTH;
}

static il_status read_alias(reader *in, int depth, il_location location, il_value **value) {
    const char *name = (const char *)in->event.data.alias.anchor;
    const anchor *found = il_map_get(&in->anchors, name);
    if (!found) {
        il_error_set(in->err, IL_EDEFINITION, location, "invalid YAML: unknown alias *%s", name);
        il_hint(in->err, "put quotes around a value that starts with *");
        return IL_EDEFINITION;
    }
    in->values += found->values;
    in->aliased_values += found->values;
    if (in->aliased_values > MAX_ALIASED_VALUES)
        return il_fail_at(in->err, IL_EDEFINITION, location,
                          "aliases expand past the limit of %d values", MAX_ALIASED_VALUES);
    *value = found->value;
    return fits(*value, depth) ? IL_OK : too_deep(in, location);
}

static const yaml_char_t *anchor_name(const yaml_event_t *event) {
    if (event->type == YAML_SCALAR_EVENT) return event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT) return event->data.mapping_start.anchor;
    return event->data.sequence_start.anchor;
}

static il_status read_value(reader *in, int depth, il_value **value) {
    const il_location location = place(in, in->event.start_mark);
    if (in->event.type == YAML_ALIAS_EVENT) return read_alias(in, depth, location, value);
    const char *name = il_strdup(in->arena, (const char *)anchor_name(&in->event));
    size_t values_before = in->values++;
    if (in->event.type == YAML_SCALAR_EVENT) {
        *value = scalar(in);
    } else if (depth >= IL_MAX_VALUE_DEPTH) {
        return too_deep(in, location);
    } else if (in->event.type == YAML_MAPPING_START_EVENT) {
        *value = il_object(in->arena);
        IL_TRY(read_object(in, depth, *value));
    } else {
        *value = il_list(in->arena);
        IL_TRY(read_list(in, depth, *value));
    }
    (*value)->location = location;
    if (name) {
        anchor *named = IL_NEW(in->arena, anchor);
        *named = (anchor){*value, in->values - values_before};
        il_map_put(&in->anchors, name, named);
    }
    return IL_OK;
}

static il_status read_document(reader *in, il_value **value) {
    *value = il_null(in->arena);
    for (bool seen = false;;) {
        IL_TRY(advance(in));
        if (in->event.type == YAML_STREAM_END_EVENT) return IL_OK;
        if (in->event.type != YAML_DOCUMENT_START_EVENT) continue;
        IL_TRY(advance(in));
        il_value *document = NULL;
        IL_TRY(read_value(in, 0, &document));
        if (document->kind == IL_NULL) continue;
        if (seen)
            return il_fail_at(in->err, IL_EDEFINITION, document->location,
                              "a second YAML document starts here; remove the --- above it");
        *value = document;
        seen = true;
    }
}

il_status il_yaml_parse(il_arena *arena, const char *text, size_t length, il_location start,
                        il_value **value, il_error *err) {
    reader in = {.arena = arena, .text = text, .start = start, .err = err};
    in.anchors = il_map_new_exact(arena);
    if (!yaml_parser_initialize(&in.parser)) return il_fail(err, IL_EIO, "out of memory");
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text, length);
    il_status status = read_document(&in, value);
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return status;
}

il_value *il_yaml_constant(il_arena *arena, const char *yaml) {
    il_value *value = NULL;
    il_error err = {0};
    il_yaml_parse(arena, yaml, strlen(yaml), (il_location){0}, &value, &err);
    assert(err.status == IL_OK);
    return value;
}
