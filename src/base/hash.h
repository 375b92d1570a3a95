/* SHA-256 digests, and random tokens of the same shape. */
#ifndef IL_BASE_HASH_H
#define IL_BASE_HASH_H

/* The plain SHA-256 functions skip the milliseconds that OpenSSL's providers take to start. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "base/arena.h"

enum { IL_DIGEST_DIGITS = 16 };

typedef struct il_hash {
    SHA256_CTX context;
} il_hash;

il_hash il_hash_new(void);
void il_hash_bytes(il_hash *hash, const void *bytes, size_t length);
/* Fields are delimited, so ("ab", "c") differs from ("a", "bc"), and NULL from "". */
void il_hash_field(il_hash *hash, const char *text);
void il_hash_number(il_hash *hash, int64_t number);
char *il_hash_finish(il_hash *hash, il_arena *arena);      /* the first 16 hex digits */
char *il_hash_finish_full(il_hash *hash, il_arena *arena); /* all 64 */

char *il_digest(il_arena *arena, const char *text);
char *il_digest_base64(il_arena *arena, const char *text); /* the whole digest */
char *il_random_token(il_arena *arena); /* 16 hex digits from the system's secure generator */

#endif
