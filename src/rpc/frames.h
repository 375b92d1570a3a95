/* Finds the JSON messages in a stream of bytes. Nothing in it keeps later messages from being
 * found. */
#ifndef IL_RPC_FRAMES_H
#define IL_RPC_FRAMES_H

#include "base/value.h"

enum { IL_MAX_MESSAGE_BYTES = 64 << 20 };

typedef enum il_framing { IL_AFTER_HEADER, IL_ON_OWN_LINE } il_framing;

/* Starts zeroed but for its framing. */
typedef struct il_frames {
    il_framing framing;
    il_buf unread;
    size_t taken, searched; /* offsets in `unread` */
    size_t awaited;         /* the length that the last header gave */
    bool in_body, skips;    /* `skips` the rest of a message that is too long */
} il_frames;

void il_frames_add(il_frames *frames, const char *bytes, size_t length);
/* False until a message is whole. One that cannot be read leaves `message` NULL, and sets `err`. */
bool il_frames_next(il_frames *frames, il_arena *arena, il_value **message, il_error *err);
void il_frames_clear(il_frames *frames);

#endif
