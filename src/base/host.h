/* What the program around the library gives a workspace: the place of its files, and perhaps an
 * interpreter. All that needs one goes through a single callback, as JSON and Arrow streams. */
#ifndef IL_BASE_HOST_H
#define IL_BASE_HOST_H

#include "base/cancel.h"
#include "base/files.h"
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

/* Called from any thread. Answers through il_host_reply with a JSON object, which holds "error" (as
 * il_error_to_value writes it) on failure. */
typedef void il_python(const char *operation, const char *request, const il_host_data *data,
                       il_buf *reply);

typedef struct il_host {
    const char *root;  /* the project's folder: an absolute path, or IL_HERE */
    il_python *python; /* or NULL */
    /* An editor's unsaved texts, by path from the root, which stand in for those files; or NULL. */
    const struct il_map *drafts;
} il_host;

IL_EXPORT void il_host_reply(il_buf *reply, const char *json, size_t length);
IL_EXPORT bool il_host_cancelled(const il_cancel *cancel);

static inline bool il_host_has_python(const il_host *host) { return host && host->python; }

static inline const char *il_host_root(const il_host *host) { return host ? host->root : IL_HERE; }

/* `data` and `reply` may be NULL. Without Python it fails, and says how to get it.
 *
 *   "driver"  {name: "duckdb" | "postgres"} -> {path}
 *   "load"    see project/python.h
 *   "model.*", "check"    see exec/python.h */
il_status il_host_call(const il_host *host, il_arena *arena, const char *operation,
                       const il_value *request, const il_host_data *data, il_value **reply,
                       il_error *err);

#endif
