#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "base/yaml.h"
#include "fuzz.h"

static il_value *parse(il_arena *arena, const char *text, size_t length) {
    il_error err = {0};
    il_value *value = NULL;
    il_status status = il_yaml_parse(arena, text, length, (il_location){"f", 1, 1}, &value, &err);
    assert((status == IL_OK) == !err.message);
    il_error_clear(&err);
    return status == IL_OK ? value : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    const il_value *value = parse(arena, il_strndup(arena, (const char *)data, size), size);
    const char *json = il_json(arena, value);
    il_value *again = NULL;
    const il_status status = il_json_parse(arena, json, strlen(json), &again, &(il_error){0});
    assert(status == IL_OK && il_equal(il_json(arena, again), json));
    il_arena_free(arena);
    return 0;
}
