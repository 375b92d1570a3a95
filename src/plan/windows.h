/* Which time windows of an incremental model are covered, and which a write should process.
 * Windows are UTC, and count from 1970; those of whole weeks start on a Monday. Pure. */
#ifndef IL_PLAN_WINDOWS_H
#define IL_PLAN_WINDOWS_H

#include "plan/periods.h"
#include "project/model.h"

/* What `verify` found of a model. */
typedef struct il_repair {
    il_periods redo;
    bool verified; /* all its other windows are what its inputs give */
} il_repair;

typedef struct il_window_request {
    bool has_start, has_end;
    int64_t start, end;      /* `end` is exclusive */
    bool restate;            /* also those that are covered */
    const il_repair *repair; /* these windows instead, or NULL */
    il_periods just_done;    /* by earlier batches of the same write */
} il_window_request;

typedef struct il_coverage {
    il_periods covered;
    il_periods partial; /* those covered while more of their rows could still come */
    il_periods due;     /* those that a change has reached, and a bounded write left out */
    il_periods doubted; /* those written before a change whose times are not known */
    const char *doubt;  /* what that change was */
    il_periods carried; /* those that an earlier definition wrote */
    bool is_untracked;  /* its writes did not follow late rows */
} il_coverage;

/* NULL and "" are no coverage. */
il_status il_coverage_parse(il_arena *arena, const char *text, il_coverage *coverage,
                            il_error *err);
const char *il_coverage_format(il_arena *arena, const il_coverage *coverage);

/* What became of a model's inputs, in the time of an incremental model that is made from them. */
typedef struct il_lateness {
    il_periods periods; /* whole windows, which changed rows reach */
    bool untraced;      /* rows of a model changed, and their times were not recorded */
    const char *doubt;  /* a change that reopens no window, such as a dimension's; or NULL */
    bool is_unobserved; /* that change has not been seen, and can never be ruled out */
} il_lateness;

void il_lateness_add(il_arena *arena, il_lateness *sum, il_lateness added);

/* One write of an incremental model. */
typedef struct il_windowing {
    il_arena *arena;
    const il_model *model;
    il_window_request request;
    il_coverage coverage;
    int64_t now;
    il_periods late; /* those that il_windows_reopen has just made due */
} il_windowing;

/* The times of the rows that were read. */
typedef struct il_time_span {
    bool any, any_past;
    int64_t least, greatest;
    int64_t greatest_past; /* the greatest that is not after now */
} il_time_span;

/* The bounds of the window that holds `instant`. */
int64_t il_window_start(int64_t instant, il_interval interval);
int64_t il_window_end(int64_t instant, il_interval interval);

/* Makes the windows due that the changes reach, and doubts the others if that is not all.
 * `may_forget` says that the model's rows come from a file or an outside table, which need not hold
 * the older ones any more. */
void il_windows_reopen(il_windowing *windowing, il_lateness changes, bool may_forget);
/* What to read from the source. Its ends are open until the source's range is known. */
il_periods il_windows_to_read(const il_windowing *windowing);
/* Given what the reading found, the periods to rewrite. Advances the coverage. */
il_periods il_windows_advance(il_windowing *windowing, const il_time_span *found);
/* After advancing, for a delivery that starts afresh in a target where an earlier definition wrote
 * `abandoned`. Returns the further periods to rewrite. */
il_periods il_windows_take_over(il_windowing *windowing, il_periods read, il_periods abandoned);

#endif
