/* What makes the daemon refresh a model. */
#ifndef IL_PROJECT_SCHEDULE_H
#define IL_PROJECT_SCHEDULE_H

#include "project/keys.h"
#include "project/project.h"

typedef enum il_schedule_kind {
    IL_BY_CRON,
    IL_BY_INTERVAL,
    IL_BY_FILES,
    IL_BY_MODELS,
    IL_BY_CHANGE,
    IL_BY_AGE,
    IL_BY_WEBHOOK,
} il_schedule_kind;

typedef struct il_schedule {
    il_schedule_kind kind;
    const char *text; /* the value of the key that gives its kind */
    il_location location;
    const struct il_cron *cron;
    const char *timezone;
    int64_t every; /* also the age at which `fresh` fires */
    il_strings after;
    const char *table, *column; /* that it looks at; no table means the one that the model reads */
} il_schedule;

extern const il_key il_schedule_keys[];

const char *il_schedule_kind_name(il_schedule_kind kind); /* its key */
/* NULL, with a problem, if the validated keys make none. */
const il_schedule *il_schedule_settle(il_problems *problems, const il_value *keys);
/* Once the models are linked and in order. */
void il_check_schedules(il_problems *problems, const il_project *project);

/* What has the schedule's column: a model, or else `table`. False if that is not clear. */
bool il_schedule_subject(il_arena *arena, const il_project *project, const il_model *model,
                         const il_model **subject, il_table *table);

#endif
