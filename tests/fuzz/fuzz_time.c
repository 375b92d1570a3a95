#include <assert.h>

#include "base/clock.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    const char *text = il_strndup(arena, (const char *)data, size);
    int64_t parsed = 0, again = 0;
    if (il_duration_parse(text, &parsed)) assert(parsed >= 0);
    /* An offset can carry the first or the last day outside the years that have four digits. */
    if (il_time_parse(text, &parsed) && il_time_parse(il_time_format(arena, parsed), &again))
        assert(again == parsed);
    il_arena_free(arena);
    return 0;
}
