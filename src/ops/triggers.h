/* What makes the daemon refresh a model: its schedule, or a stream that it reads. */
#ifndef IL_OPS_TRIGGERS_H
#define IL_OPS_TRIGGERS_H

#include "plan/records.h"
#include "project/cron.h"
#include "project/project.h"
#include "project/schedule.h"
#include "state/queue.h"

typedef struct il_timer {
    const il_model *model;
    const il_timezone *zone;
    il_trigger_mark fired; /* its instant is 0 before the first firing */
    int64_t next;          /* INT64_MAX if no clock decides */
} il_timer;

typedef IL_VEC(il_timer) il_timers;

/* Those of the project's models that the environment has. */
il_models il_published_models(il_arena *arena, const il_project *project,
                              const il_environment *environment);

/* The name of the mark that holds its last firing. */
const char *il_schedule_mark(il_arena *arena, const il_model *model);
il_status il_timers_load(il_state *state, il_arena *arena, il_models models,
                         const char *environment, il_timers *timers, il_error *err);
/* Records a firing at `now`, which stands for all that were missed. */
void il_timer_advance(il_timer *timer, int64_t now);

il_models il_stream_readers(il_arena *arena, il_models models, const char *stream);
/* Fails with IL_ENOTFOUND and the nearest name. */
il_status il_stream_require(const il_project *project, const char *name, const il_stream **stream,
                            il_error *err);

/* The request of a run of these models and their descendants. */
il_value *il_refresh_request(il_arena *arena, il_models models);

#endif
