/* Cron expressions and their firings. A parsed expression is immutable, and safe to share. */
#ifndef IL_PROJECT_CRON_H
#define IL_PROJECT_CRON_H

#include "project/timezone.h"

typedef struct il_cron il_cron;

/* Five fields, six with seconds first, or a name such as @daily. Fails with IL_EDEFINITION and no
 * place, also for an expression that can never fire. */
il_status il_cron_parse(il_arena *arena, const char *text, const il_cron **cron, il_error *err);

/* The first firing later than the instant `after`.
 *
 * An expression for every hour follows elapsed time. Any other follows the wall clock: a time that
 * the clocks skip fires as they jump, and a time that they repeat fires only the first time. */
int64_t il_cron_next(const il_cron *cron, const il_timezone *zone, int64_t after);

#endif
