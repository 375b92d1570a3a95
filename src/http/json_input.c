#include "http/json_input.h"

#include <string.h>

#include "base/yaml.h"

enum { ONE_VALUE = JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, MOST_VALUES = 1000000 };

il_json_input il_json_input_new(const char *bytes, size_t length) {
    size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    return (il_json_input){bytes + mark, bytes + mark, bytes + length};
}

static bool is_space(char character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

bool il_json_input_ended(il_json_input *input) {
    while (input->next < input->end && is_space(*input->next)) input->next++;
    return input->next == input->end;
}

bool il_json_input_take(il_json_input *input, char punctuation) {
    bool found = !il_json_input_ended(input) && *input->next == punctuation;
    input->next += found;
    return found;
}

il_status il_json_input_fail(const il_json_input *input, const char *reason, il_error *err) {
    size_t line = 1, column = 1;
    for (const char *at = input->start; at < input->next; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    return il_fail(err, IL_EUSAGE, "the body is not valid JSON at line %zu, column %zu: %s", line,
                   column, reason);
}

static const char *closing_quote(const char *at, const char *end) {
    for (at++; at < end - 1 && *at != '"'; at++) at += *at == '\\';
    return at < end ? at : end - 1;
}

/* Of the next value, before it is parsed: a tree can take eighty times the memory of its text. */
static il_status check_limits(il_json_input input, il_error *err) {
    if (!il_json_input_take(&input, '[') && !il_json_input_take(&input, '{')) return IL_OK;
    int depth = 1, values = 1;
    for (const char *at = input.next; depth && at < input.end; at++) {
        if (*at == '"') at = closing_quote(at, input.end);
        const bool opens = *at == '[' || *at == '{';
        depth += opens - (*at == ']' || *at == '}');
        values += *at == ',' || (opens && at + 1 < input.end && at[1] != ']' && at[1] != '}');
        if (depth > IL_MAX_VALUE_DEPTH)
            return il_fail(err, IL_EUSAGE, "the JSON is nested deeper than the limit of %d levels",
                           IL_MAX_VALUE_DEPTH);
        if (values > MOST_VALUES)
            return il_fail(
                err, IL_EUSAGE,
                "one JSON object or array holds more than the limit of a million values");
    }
    return IL_OK;
}

static const char *unstorable_part(const json_error_t *failure) {
    switch (json_error_code(failure)) {
    case json_error_numeric_overflow: return "a number does not fit in 64 bits";
    case json_error_null_character: return "a string holds the character \\u0000";
    case json_error_duplicate_key: return "an object has the same key twice";
    default: return NULL;
    }
}

static il_status explain(il_json_input *input, json_error_t *failure, il_error *err) {
    const char *unstorable = unstorable_part(failure);
    json_t *lenient = NULL;
    if (unstorable)
        lenient = json_loadb(input->next, (size_t)(input->end - input->next),
                             ONE_VALUE | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, failure);
    input->next += failure->position;
    json_decref(lenient);
    if (lenient) return il_fail(err, IL_EDATA, "%s", unstorable);
    if (failure->position) input->next--; /* to the last byte that was read */
    return il_json_input_fail(input, failure->text, err);
}

il_status il_json_input_read(il_json_input *input, json_t **json, il_error *err) {
    json_error_t failure;
    *json = NULL;
    IL_TRY(check_limits(*input, err));
    *json = json_loadb(input->next, (size_t)(input->end - input->next),
                       ONE_VALUE | JSON_REJECT_DUPLICATES, &failure);
    if (!*json) return explain(input, &failure, err);
    input->next += failure.position;
    return IL_OK;
}

il_status il_json_input_read_all(il_json_input *input, il_arena *arena, il_value **value,
                                 il_error *err) {
    json_t *json = NULL;
    IL_TRY(il_json_input_read(input, &json, err));
    *value = il_value_from_json(arena, json);
    json_decref(json);
    return il_json_input_ended(input) ? IL_OK
                                      : il_json_input_fail(input, "text follows the value", err);
}

il_value *il_value_from_json(il_arena *arena, json_t *json) {
    if (json_is_string(json)) return il_string(arena, json_string_value(json));
    if (json_is_integer(json)) return il_int(arena, json_integer_value(json));
    if (json_is_real(json)) return il_float(arena, json_real_value(json));
    if (json_is_boolean(json)) return il_bool(arena, json_is_true(json));
    if (json_is_null(json)) return il_null(arena);
    il_value *value = json_is_array(json) ? il_list(arena) : il_object(arena);
    for (size_t i = 0; i < json_array_size(json); i++)
        il_add(value, il_value_from_json(arena, json_array_get(json, i)));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        il_put(value, json_object_iter_key(at),
               il_value_from_json(arena, json_object_iter_value(at)));
    return value;
}
