/* Which time windows of an incremental model are covered, and which a write should process. */
#ifndef IL_PLAN_WINDOWS_H
#define IL_PLAN_WINDOWS_H

#include "base/arena.h"

typedef struct il_window_request {
    bool has_start, has_end;
    int64_t start, end; /* `end` is exclusive */
    bool restate;       /* also those that are covered */
} il_window_request;

#endif
