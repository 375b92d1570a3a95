#include "base/value.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

il_value *il_scalar(il_arena *arena, il_value_kind kind, const char *text) {
    il_value *value = IL_NEW(arena, il_value);
    value->kind = kind;
    value->text = il_strdup(arena, text);
    value->arena = arena;
    return value;
}

il_value *il_null(il_arena *arena) { return il_scalar(arena, IL_NULL, NULL); }
il_value *il_list(il_arena *arena) { return il_scalar(arena, IL_LIST, NULL); }
il_value *il_object(il_arena *arena) { return il_scalar(arena, IL_OBJECT, NULL); }

il_value *il_bool(il_arena *arena, bool truth) {
    return il_scalar(arena, IL_BOOL, truth ? "true" : "false");
}

il_value *il_int(il_arena *arena, int64_t number) {
    return il_scalar(arena, IL_INT, il_format(arena, "%" PRId64, number));
}

il_value *il_float(il_arena *arena, double number) {
    if (!isfinite(number)) return il_null(arena);
    const char *text = il_format(arena, "%.15g", number);
    if (strtod(text, NULL) != number) text = il_format(arena, "%.17g", number);
    return il_scalar(arena, IL_FLOAT, text);
}

il_value *il_string(il_arena *arena, const char *text) {
    return il_scalar(arena, text ? IL_STRING : IL_NULL, text);
}

il_value *il_string_list(il_arena *arena, il_strings strings) {
    il_value *list = il_list(arena);
    for (size_t i = 0; i < strings.count; i++) il_add_string(list, strings.items[i]);
    return list;
}

il_value *il_value_copy(il_arena *arena, const il_value *value) {
    if (!value) return NULL;
    il_value *copy = il_scalar(arena, value->kind, value->text);
    for (size_t i = 0; i < value->members.count; i++)
        il_put(copy, value->members.items[i].key, il_value_copy(arena, il_at(value, i)));
    return copy;
}

il_value *il_value_copy_placed(il_arena *arena, const il_value *value) {
    if (!value) return NULL;
    il_value *copy = il_scalar(arena, value->kind, value->text);
    copy->location = value->location;
    copy->plain = value->plain;
    IL_RESERVE(arena, copy->members, value->members.count);
    for (size_t i = 0; i < value->members.count; i++) {
        const il_member *member = &value->members.items[i];
        IL_PUSH(arena, copy->members,
                {il_strdup(arena, member->key), il_value_copy_placed(arena, member->value),
                 member->location});
    }
    return copy;
}

il_value *il_put(il_value *object, const char *key, il_value *value) {
    if (!value) value = il_null(object->arena);
    IL_PUSH(object->arena, object->members, {.key = il_strdup(object->arena, key), .value = value});
    return value;
}

static il_member *find_member(const il_value *object, const char *key) {
    if (!object || object->kind != IL_OBJECT) return NULL;
    for (size_t i = 0; i < object->members.count; i++)
        if (il_equal(object->members.items[i].key, key)) return &object->members.items[i];
    return NULL;
}

il_value *il_replace(il_value *object, const char *key, il_value *value) {
    il_member *member = find_member(object, key);
    if (!member) return il_put(object, key, value);
    member->value = value ? value : il_null(object->arena);
    return member->value;
}

il_value *il_add(il_value *list, il_value *item) { return il_put(list, NULL, item); }

il_value *il_put_string(il_value *object, const char *key, const char *text) {
    return il_put(object, key, il_string(object->arena, text));
}

il_value *il_put_int(il_value *object, const char *key, int64_t number) {
    return il_put(object, key, il_int(object->arena, number));
}

il_value *il_put_float(il_value *object, const char *key, double number) {
    return il_put(object, key, il_float(object->arena, number));
}

il_value *il_put_bool(il_value *object, const char *key, bool truth) {
    return il_put(object, key, il_bool(object->arena, truth));
}

il_value *il_put_list(il_value *object, const char *key) {
    return il_put(object, key, il_list(object->arena));
}

il_value *il_put_object(il_value *object, const char *key) {
    return il_put(object, key, il_object(object->arena));
}

il_value *il_add_string(il_value *list, const char *text) {
    return il_put_string(list, NULL, text);
}

il_value *il_add_object(il_value *list) { return il_put_object(list, NULL); }

il_value *il_at(const il_value *value, size_t index) {
    return value && index < value->members.count ? value->members.items[index].value : NULL;
}

il_value *il_get(const il_value *object, const char *key) {
    const il_member *member = find_member(object, key);
    return member ? member->value : NULL;
}

const char *il_text(const il_value *value) { return value ? value->text : NULL; }

const char *il_get_string(const il_value *object, const char *key) {
    return il_text(il_get(object, key));
}

int64_t il_get_int(const il_value *object, const char *key, int64_t fallback) {
    const char *text = il_get_string(object, key);
    int64_t number = 0;
    return text && il_parse_int(text, &number) ? number : fallback;
}

double il_get_float(const il_value *object, const char *key, double fallback) {
    const char *text = il_get_string(object, key);
    return text ? strtod(text, NULL) : fallback;
}

bool il_get_bool(const il_value *object, const char *key) {
    return il_equal(il_get_string(object, key), "true");
}

il_strings il_get_strings(il_arena *arena, const il_value *object, const char *key) {
    const il_value *value = il_get(object, key);
    il_strings strings = {0};
    if (il_text(value)) IL_PUSH(arena, strings, il_text(value));
    for (size_t i = 0; i < il_size(value); i++)
        if (il_text(il_at(value, i))) IL_PUSH(arena, strings, il_text(il_at(value, i)));
    return strings;
}

static il_value *one_error_to_value(il_arena *arena, const il_error *err) {
    il_value *value = il_object(arena);
    il_put_string(value, "code", il_status_name(err->status));
    il_put_string(value, "message", err->message);
    if (err->detail) il_put_string(value, "detail", err->detail);
    if (err->hint) il_put_string(value, "hint", err->hint);
    if (err->location.file) il_put_string(value, "file", err->location.file);
    if (err->location.line) il_put_int(value, "line", err->location.line);
    if (err->location.column) il_put_int(value, "column", err->location.column);
    return value;
}

il_value *il_error_to_value(il_arena *arena, const il_error *err) {
    il_value *value = one_error_to_value(arena, err);
    il_value *more = err->next ? il_put_list(value, "more") : NULL;
    for (err = err->next; err; err = err->next) il_add(more, one_error_to_value(arena, err));
    return value;
}

il_status il_error_from_value(il_error *err, const il_value *value, il_status fallback) {
    il_status status = fallback;
    for (int known = IL_EUSAGE; known <= IL_ECANCELLED; known++)
        if (il_equal(il_get_string(value, "code"), il_status_name((il_status)known)))
            status = (il_status)known;
    const il_location location = {il_get_string(value, "file"), (int)il_get_int(value, "line", 0),
                                  (int)il_get_int(value, "column", 0)};
    const char *message = il_get_string(value, "message");
    il_error_set(err, status, location, "%s", message ? message : "unknown error");
    err->detail = il_strdup(err->arena, il_get_string(value, "detail"));
    err->hint = il_strdup(err->arena, il_get_string(value, "hint"));
    const il_value *more = il_get(value, "more");
    for (size_t i = 0; i < il_size(more); i++) {
        il_error another = {0};
        il_error_from_value(&another, il_at(more, i), fallback);
        il_error_append(err, &another);
    }
    return status;
}
