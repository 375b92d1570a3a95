/* The seam to whatever runs the library: the Python entry point, or the native executable.
 * All that needs an interpreter goes through one callback, as JSON and Arrow streams. */
#ifndef IL_BASE_HOST_H
#define IL_BASE_HOST_H

#include "base/cancel.h"
#include "base/value.h"

#define IL_EXPORT __attribute__((visibility("default")))

struct ArrowArrayStream;

/* What travels beside a request's JSON. */
typedef struct il_host_data {
    struct ArrowArrayStream *inputs; /* the host takes these over */
    size_t input_count;
    struct ArrowArrayStream *output; /* filled by operations that give rows */
    const il_cancel *cancel;
} il_host_data;

typedef struct il_host {
    /* Called from any thread. Answers through il_host_reply with a JSON object, which holds
     * "error" (as il_error_to_value writes it) on failure. NULL without Python. */
    void (*call)(const char *operation, const char *request, const il_host_data *data,
                 il_buf *reply);
    /* Or else this, which starts the command again under Python and does not return. */
    void (*restart)(void);
} il_host;

IL_EXPORT void il_host_reply(il_buf *reply, const char *json, size_t length);
IL_EXPORT bool il_host_cancelled(const il_cancel *cancel);

static inline bool il_host_has_python(const il_host *host) {
    return host && (host->call || host->restart);
}

/* `data` and `reply` may be NULL. Without Python it fails, and says how to get it.
 *
 *   "driver"  {name: "duckdb" | "postgres"} -> {path}
 *   "load"    see project/python.h
 *   "model.*", "check"    see exec/python.h */
il_status il_host_call(const il_host *host, il_arena *arena, const char *operation,
                       const il_value *request, const il_host_data *data, il_value **reply,
                       il_error *err);

#endif
