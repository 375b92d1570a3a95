/* Which time windows of an incremental model are covered, and which a write should process.
 * Windows are UTC, and count from 1970; those of whole weeks start on a Monday. Pure. */
#ifndef IL_PLAN_WINDOWS_H
#define IL_PLAN_WINDOWS_H

#include "base/error.h"
#include "project/model.h"

#define IL_NO_START INT64_MIN
#define IL_NO_END INT64_MAX

typedef struct il_window_request {
    bool has_start, has_end;
    int64_t start, end; /* `end` is exclusive */
    bool restate;       /* also those that are covered */
} il_window_request;

typedef struct il_period {
    int64_t start, end; /* `end` is exclusive */
} il_period;

/* In order, with neighbours joined. */
typedef IL_VEC(il_period) il_periods;

typedef struct il_coverage {
    il_periods covered;
    il_periods partial; /* those covered while more of their rows could still come */
} il_coverage;

/* NULL and "" are no coverage. */
il_status il_coverage_parse(il_arena *arena, const char *text, il_coverage *coverage,
                            il_error *err);
const char *il_coverage_format(il_arena *arena, const il_coverage *coverage);

/* One write of an incremental model. */
typedef struct il_windowing {
    il_arena *arena;
    const il_model *model;
    il_window_request request;
    il_coverage coverage;
    int64_t now;
} il_windowing;

/* The times of the rows that were read. */
typedef struct il_time_span {
    bool any, any_past;
    int64_t least, greatest;
    int64_t greatest_past; /* the greatest that is not after now */
} il_time_span;

int64_t il_window_start(int64_t instant, int64_t interval);

/* What to read from the source. Its ends are open until the source's range is known. */
il_periods il_windows_to_read(const il_windowing *windowing);
/* Given what the reading found, the periods to rewrite. Advances the coverage. */
il_periods il_windows_advance(il_windowing *windowing, const il_time_span *found);

#endif
