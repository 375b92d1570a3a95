/* The messages of a stream do not depend on where it was cut into reads. */
#include <assert.h>

#include "base/json.h"
#include "fuzz.h"
#include "rpc/frames.h"

static const char *messages_in(il_arena *arena, il_framing framing, const char *bytes, size_t size,
                               size_t step) {
    il_frames frames = {framing};
    il_buf found = il_buf_new(arena);
    for (size_t at = 0; at < size; at += step) {
        il_value *message = NULL;
        il_error err = {0};
        il_frames_add(&frames, bytes + at, size - at < step ? size - at : step);
        while (il_frames_next(&frames, arena, &message, &err)) {
            assert(!message == !!err.status);
            il_buf_printf(&found, "%s\n", message ? il_json(arena, message) : err.message);
            il_error_clear(&err);
        }
    }
    il_frames_clear(&frames);
    return found.text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    il_arena *arena = il_arena_new();
    const char *bytes = (const char *)data;
    for (il_framing framing = IL_AFTER_HEADER; size && framing <= IL_ON_OWN_LINE; framing++)
        assert(il_equal(messages_in(arena, framing, bytes, size, size),
                        messages_in(arena, framing, bytes, size, 1 + (data[size - 1] % 7))));
    il_arena_free(arena);
    return 0;
}
