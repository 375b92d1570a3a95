#include "base/hash.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

il_hash il_hash_new(void) {
    il_hash hash;
    SHA256_Init(&hash.context);
    return hash;
}

void il_hash_bytes(il_hash *hash, const void *bytes, size_t length) {
    SHA256_Update(&hash->context, bytes, length);
}

void il_hash_number(il_hash *hash, int64_t number) {
    uint8_t bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)((uint64_t)number >> (8 * i));
    il_hash_bytes(hash, bytes, sizeof bytes);
}

void il_hash_field(il_hash *hash, const char *text) {
    il_hash_number(hash, text ? (int64_t)strlen(text) : -1);
    if (text) il_hash_bytes(hash, text, strlen(text));
}

static char *hex(il_arena *arena, const uint8_t *bytes, size_t length) {
    static const char digits[] = "0123456789abcdef";
    char *text = il_alloc(arena, length * 2 + 1);
    for (size_t i = 0; i < length; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 15];
    }
    return text;
}

static char *finish(il_hash *hash, il_arena *arena, size_t length) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256_Final(digest, &hash->context);
    return hex(arena, digest, length);
}

char *il_hash_finish(il_hash *hash, il_arena *arena) {
    return finish(hash, arena, IL_DIGEST_DIGITS / 2);
}

char *il_hash_finish_full(il_hash *hash, il_arena *arena) {
    return finish(hash, arena, SHA256_DIGEST_LENGTH);
}

char *il_digest(il_arena *arena, const char *text) {
    il_hash hash = il_hash_new();
    il_hash_bytes(&hash, text, strlen(text));
    return il_hash_finish(&hash, arena);
}

char *il_digest_base64(il_arena *arena, const char *text) {
    il_hash hash = il_hash_new();
    il_hash_bytes(&hash, text, strlen(text));
    uint8_t digest[SHA256_DIGEST_LENGTH], *encoded = il_alloc(arena, 2 * sizeof digest);
    SHA256_Final(digest, &hash.context);
    EVP_EncodeBlock(encoded, digest, sizeof digest);
    return (char *)encoded;
}

char *il_random_token(il_arena *arena) {
    uint8_t bytes[IL_DIGEST_DIGITS / 2];
    if (getentropy(bytes, sizeof bytes) != 0) abort();
    return hex(arena, bytes, sizeof bytes);
}
