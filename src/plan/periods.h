/* Sets of instants. Pure, and linear in the number of periods. */
#ifndef IL_PLAN_PERIODS_H
#define IL_PLAN_PERIODS_H

#include "base/value.h"

#define IL_NO_START INT64_MIN
#define IL_NO_END INT64_MAX

typedef struct il_period {
    int64_t start, end; /* `end` is exclusive */
} il_period;

/* In order, with neighbours joined. */
typedef IL_VEC(il_period) il_periods;

il_periods il_periods_of(il_arena *arena, int64_t start, int64_t end);
/* `added` starts no earlier than the last period does. */
void il_periods_append(il_arena *arena, il_periods *periods, il_period added);

il_periods il_periods_union(il_arena *arena, il_periods left, il_periods right);
il_periods il_periods_within(il_arena *arena, il_periods periods, il_periods bounds);
il_periods il_periods_without(il_arena *arena, il_periods periods, il_periods removed);
/* Without periods it is reversed, so that it widens to whatever comes first. */
il_period il_periods_extent(il_periods periods);

/* "2026-01-02, 2026-01-05 to 2026-01-07 and 3 more". A range of days names its last day. */
const char *il_periods_text(il_arena *arena, il_periods periods);
/* For users: [{start, end}], with null for an open end. */
il_value *il_periods_describe(il_arena *arena, il_periods periods);

/* For the state: a flat list of instants. */
il_value *il_periods_store(il_arena *arena, il_periods periods);
il_periods il_periods_restore(il_arena *arena, const il_value *stored);

#endif
