/* Errors name the thing, the place and the way out. The caller owns an il_error: it starts zeroed,
 * copies all that it is given, and is released by il_error_clear. */
#ifndef IL_BASE_ERROR_H
#define IL_BASE_ERROR_H

#include "base/arena.h"

typedef enum il_status {
    IL_OK,
    IL_EUSAGE,      /* an unknown command or flag, or a malformed request */
    IL_EDEFINITION, /* the project is wrong */
    IL_ENOTFOUND,   /* a request names something that does not exist */
    IL_EREFUSED,    /* a safety rule says no */
    IL_EBUSY,       /* another process holds a lock */
    IL_EENGINE,
    IL_EDATA, /* the rows break a rule: a duplicate key, a lossy type */
    IL_ECHECK,
    IL_EPYTHON,
    IL_ESTATE,
    IL_EIO,
    IL_ECANCELLED,
} il_status;

/* `file` is relative to the project root. Lines and columns start at 1; 0 is unknown. */
typedef struct il_location {
    const char *file;
    int line, column;
} il_location;

typedef struct il_error {
    il_status status;
    const char *message;
    const char *detail; /* lines shown below the message: a traceback, sample rows */
    const char *hint;
    il_location location;
    struct il_error *next; /* further errors of the same operation */
    struct il_error *tail; /* where the search for the chain's end starts; or NULL */
    il_arena *arena;
} il_error;

#define IL_TRY(call)                                                                               \
    do {                                                                                           \
        il_status il_tried = (call);                                                               \
        if (il_tried != IL_OK) return il_tried;                                                    \
    } while (0)

/* Replaces what `err` held; the arguments may point into it. */
void il_error_set(il_error *err, il_status status, il_location location, const char *format, ...)
    IL_PRINTF(4, 5);
/* Macros, so that static analysis sees which status comes back. */
#define il_fail_at(err, status, location, ...)                                                     \
    (il_error_set(err, status, location, __VA_ARGS__), (status))
#define il_fail(err, status, ...) il_fail_at(err, status, (il_location){0}, __VA_ARGS__)

/* These amend an error that is set, and return its status. */
il_status il_hint(il_error *err, const char *format, ...) IL_PRINTF(2, 3);
il_status il_detail(il_error *err, const char *format, ...) IL_PRINTF(2, 3);
il_status il_error_prefix(il_error *err, const char *format, ...) IL_PRINTF(2, 3); /* adds ": " */
il_status il_error_locate(il_error *err, il_location location); /* only if it has no place yet */

/* Moves `more` to the end of `err`'s chain, or into `err` if that is empty, and zeroes `more`. */
il_status il_error_append(il_error *err, il_error *more);
void il_error_clear(il_error *err);

const char *il_status_name(il_status status); /* "definition", "not_found", ... */

#endif
