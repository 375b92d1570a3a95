#include "state/stream_keys.h"

#include <string.h>

#include "base/clock.h"
#include "base/hash.h"

enum { MOST_UNINDEXED = 200000, LONGEST_PLAIN_KEY = 64 };

typedef struct recent_key {
    int64_t expires;
    char text[];
} recent_key;

static void remember(il_stream_keys *keys, const char *text, int64_t expires) {
    size_t size = strlen(text) + 1;
    recent_key *key = il_alloc(keys->arena, sizeof *key + size);
    key->expires = expires;
    memcpy(key->text, text, size);
    il_map_put(&keys->recent, key->text, key);
    IL_PUSH(keys->arena, keys->unindexed, key->text);
}

static void recover(il_stream_keys *keys, il_stream_file *file) {
    keys->arena = il_arena_new();
    keys->recent = il_map_new_exact(keys->arena);
    for (sqlite3_stmt *row = il_stream_file_run(file,
                                                "SELECT keys, keys_expire FROM batches"
                                                " WHERE stamp > (SELECT indexed_stamp FROM log)"
                                                " AND keys_expire > 0 ORDER BY stamp",
                                                "");
         row; row = il_stream_file_next(file, row)) {
        const char *stored = (const char *)sqlite3_column_text(row, 0);
        size_t size = (size_t)sqlite3_column_bytes(row, 0);
        for (size_t at = 0; at < size; at += strlen(stored + at) + 1)
            remember(keys, stored + at, il_stream_file_int(row, 1));
    }
}

/* Goes round the index, twice as fast as keys enter it, and drops those that have expired. */
static void sweep(il_stream_keys *keys, il_stream_file *file) {
    sqlite3_stmt *row = il_stream_file_run(
        file, "SELECT key FROM keys WHERE key > (SELECT swept_key FROM log) LIMIT 1 OFFSET ?", "i",
        2 * (int64_t)keys->unindexed.count);
    const char *last = row ? il_strdup(keys->arena, (const char *)sqlite3_column_text(row, 0)) : "";
    il_stream_file_run(file,
                       "DELETE FROM keys WHERE key > (SELECT swept_key FROM log) AND key <= ?"
                       " AND expires <= ?",
                       "ti", row ? last : "\x7F", il_now());
    il_stream_file_run(file, "UPDATE log SET swept_key = ?", "t", last);
}

static void index_recent(il_stream_keys *keys, il_stream_file *file) {
    sweep(keys, file);
    il_strings_sort(keys->unindexed);
    for (size_t i = 0; i < keys->unindexed.count; i++) {
        const recent_key *key =
            (const recent_key *)(keys->unindexed.items[i] - offsetof(recent_key, text));
        il_stream_file_run(
            file,
            "INSERT INTO keys VALUES (?1, ?2) ON CONFLICT DO UPDATE SET expires = max(expires, ?2)",
            "ti", key->text, key->expires);
    }
    il_stream_file_run(file, "UPDATE log SET indexed_stamp = last_stamp", "");
    il_stream_keys_forget(keys);
}

void il_stream_keys_prepare(il_stream_keys *keys, il_stream_file *file) {
    if (keys->unindexed.count >= MOST_UNINDEXED) index_recent(keys, file);
    if (!keys->arena) recover(keys, file);
}

/* Appends "<stream>:<key>", or "<stream>#<digest>" for a long key, and its terminator. */
static void write_key(il_buf *out, const char *stream, const char *key) {
    for (; *stream; stream++) il_buf_putc(out, il_ascii_lower(*stream));
    size_t length = strlen(key);
    il_buf_putc(out, length > LONGEST_PLAIN_KEY ? '#' : ':');
    if (length > LONGEST_PLAIN_KEY) {
        il_hash hash = il_hash_new();
        il_hash_bytes(&hash, key, length);
        key = il_hash_finish_full(&hash, out->arena);
    }
    il_buf_add(out, key, strlen(key) + 1);
}

static int64_t expiry(const il_stream_keys *keys, il_stream_file *file, const char *text) {
    const recent_key *recent = il_map_get(&keys->recent, text);
    if (recent) return recent->expires;
    return il_stream_file_int(
        il_stream_file_run(file, "SELECT expires FROM keys WHERE key = ?", "t", text), 0);
}

bool il_stream_keys_claim(il_stream_keys *keys, il_stream_file *file, const char *stream,
                          const char *key, int64_t now, int64_t expires, il_buf *stored) {
    size_t start = stored->length;
    write_key(stored, stream, key);
    if (expiry(keys, file, stored->text + start) > now) {
        stored->length = start;
        return false;
    }
    remember(keys, stored->text + start, expires);
    return true;
}

void il_stream_keys_forget(il_stream_keys *keys) {
    il_arena_free(keys->arena);
    *keys = (il_stream_keys){0};
}
