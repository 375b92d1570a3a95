/* Instants and durations, both in microseconds. Instants count from 1970 in UTC. */
#ifndef IL_BASE_CLOCK_H
#define IL_BASE_CLOCK_H

#include "base/arena.h"

#define IL_SECOND INT64_C(1000000)
#define IL_MINUTE (60 * IL_SECOND)
#define IL_HOUR (60 * IL_MINUTE)
#define IL_DAY (24 * IL_HOUR)

int64_t il_now(void);
int64_t il_monotonic(void);
static inline double il_seconds(int64_t duration) { return (double)duration / (double)IL_SECOND; }

/* "2026-01-02T03:04:05Z", with a fraction only where there is one. */
char *il_time_format(il_arena *arena, int64_t instant);
/* ISO 8601: a date, then optionally a time after "T" or a space, then optionally an offset. */
bool il_time_parse(const char *text, int64_t *instant);
/* "90s", "5m", "1h30m", "7 days": whole numbers of ms, s, m, h, d or w. */
bool il_duration_parse(const char *text, int64_t *duration);
char *il_duration_format(il_arena *arena, int64_t duration); /* in one unit: "90s", "7d" */

/* The length of a time window: a duration, or else a number of calendar months. */
typedef struct il_interval {
    int64_t length, months;
} il_interval;

/* A duration above zero, or "1mo", "3 months", "1y". */
bool il_interval_parse(const char *text, il_interval *interval);

#endif
