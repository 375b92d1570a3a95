#include "rpc/frames.h"

#include <stdlib.h>
#include <string.h>

#include "base/json.h"

#define LENGTH_FIELD "content-length:"

void il_frames_add(il_frames *frames, const char *bytes, size_t length) {
    if (frames->taken || !frames->unread.arena) {
        const il_buf old = frames->unread;
        frames->unread = il_buf_new(il_arena_new());
        if (old.arena)
            il_buf_add(&frames->unread, old.text + frames->taken, old.length - frames->taken);
        il_arena_free(old.arena);
        frames->searched -= frames->taken;
        frames->taken = 0;
    }
    il_buf_add(&frames->unread, bytes, length);
}

void il_frames_clear(il_frames *frames) { il_arena_free(frames->unread.arena); }

static const char *take(il_frames *frames, size_t length) {
    const char *start = frames->unread.text + frames->taken;
    frames->searched = frames->taken += length;
    return start;
}

/* With its line feed. NULL until it is whole. */
static const char *take_line(il_frames *frames, size_t *length) {
    const il_buf *unread = &frames->unread;
    const char *end =
        memchr(unread->text + frames->searched, '\n', unread->length - frames->searched);
    frames->searched = unread->length;
    *length =
        (size_t)((end ? end + 1 : unread->text + unread->length) - unread->text) - frames->taken;
    frames->skips |= *length > IL_MAX_MESSAGE_BYTES;
    const char *line = end || frames->skips ? take(frames, *length) : NULL;
    return end ? line : NULL;
}

static bool finish(il_frames *frames, il_arena *arena, const char *json, size_t length,
                   il_value **message, il_error *err) {
    if (frames->skips)
        il_error_set(err, IL_EUSAGE, (il_location){0},
                     "the message is larger than the limit of %d MiB", IL_MAX_MESSAGE_BYTES >> 20);
    else if (il_json_parse(arena, json, length, message, err) != IL_OK)
        *message = NULL;
    frames->skips = frames->in_body = false;
    frames->awaited = 0;
    return true;
}

/* After a body that was longer than its header said, the field stands in the middle of a line. */
static void read_field(il_frames *frames, const char *line, size_t length) {
    enum { LONGEST_FIELD = 64 };
    char tail[LONGEST_FIELD + 1] = "";
    const size_t kept = length < LONGEST_FIELD ? length : LONGEST_FIELD;
    memcpy(tail, line + length - kept, kept);
    const char *field = strcasestr(tail, LENGTH_FIELD);
    if (field) frames->awaited = strtoull(field + strlen(LENGTH_FIELD), NULL, 10);
}

bool il_frames_next(il_frames *frames, il_arena *arena, il_value **message, il_error *err) {
    *message = NULL;
    while (frames->unread.arena && !frames->in_body) {
        size_t length = 0;
        const char *line = take_line(frames, &length);
        if (!line) return false;
        const bool is_blank = !frames->skips && length <= 2 && strspn(line, "\r\n") >= length;
        if (frames->framing == IL_ON_OWN_LINE && !is_blank)
            return finish(frames, arena, line, length, message, err);
        read_field(frames, line, length);
        frames->in_body = is_blank && frames->awaited;
        frames->skips = frames->in_body && frames->awaited > IL_MAX_MESSAGE_BYTES;
    }
    const size_t present = frames->unread.length - frames->taken, length = frames->awaited;
    if (!frames->in_body) return false;
    if (present >= length) return finish(frames, arena, take(frames, length), length, message, err);
    if (frames->skips) {
        take(frames, present);
        frames->awaited -= present;
    }
    return false;
}
