#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    il_error err = {0};
    il_value *value = NULL;
    if (il_json_parse(arena, (const char *)data, size, &value, &err) == IL_OK) {
        const char *json = il_json(arena, value);
        const il_status status = il_json_parse(arena, json, strlen(json), &value, &err);
        assert(status == IL_OK && il_equal(il_json(arena, value), json));
    } else {
        assert(il_starts_with(err.message, "invalid JSON at line "));
    }
    il_error_clear(&err);
    il_arena_free(arena);
    return 0;
}
