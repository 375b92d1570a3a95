/* Time zones from the system's database. The C library can hold only one zone per process, so the
 * files are read here. A loaded zone is immutable, and safe to share between threads. */
#ifndef IL_PROJECT_TIMEZONE_H
#define IL_PROJECT_TIMEZONE_H

#include "base/error.h"

typedef struct il_timezone il_timezone;

/* A stretch of time in which the clocks do not change. All three are in seconds. */
typedef struct il_zone_span {
    int64_t start, end; /* since 1970 in UTC; `end` is exclusive */
    int64_t offset;     /* added to UTC, it gives the wall clock */
} il_zone_span;

/* `name` is such as "Europe/London"; NULL is UTC. Fails with IL_EDEFINITION and the nearest name.
 */
il_status il_timezone_load(il_arena *arena, const char *name, const il_timezone **zone,
                           il_error *err);
il_status il_timezone_check(const char *name, il_error *err);

il_zone_span il_timezone_span(const il_timezone *zone, int64_t seconds);

#endif
