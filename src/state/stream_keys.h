/* The idempotency keys that the stream log has seen.
 *
 * Keys are often random, so putting each in the index as it came would dirty a page per event.
 * Instead a key is first durable as part of its batch, and is found through memory. Once many have
 * gathered they go into the index together, in order. All calls are inside a write transaction. */
#ifndef IL_STATE_STREAM_KEYS_H
#define IL_STATE_STREAM_KEYS_H

#include "base/map.h"
#include "state/stream_file.h"

/* Starts zeroed. */
typedef struct il_stream_keys {
    il_arena *arena;
    il_map recent;
    il_strings unindexed;
} il_stream_keys;

/* Recovers the keys of the batches that are not indexed yet, or indexes them if it is time. */
void il_stream_keys_prepare(il_stream_keys *keys, il_stream_file *file);
/* False if the key is known and has not expired by `now`. Otherwise remembers it, and adds it to
 * `stored`, which the caller writes with the batch. */
bool il_stream_keys_claim(il_stream_keys *keys, il_stream_file *file, const char *stream,
                          const char *key, int64_t now, int64_t expires, il_buf *stored);
/* Drops what is in memory: at the end, and when a transaction has failed. */
void il_stream_keys_forget(il_stream_keys *keys);

#endif
