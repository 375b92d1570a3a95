/* What a build read, named one by one: the stored models under it, through views and inlined
 * models, and the streams and files that it or those read. Only the builds on the way to an
 * incremental model record them. */
#ifndef IL_PLAN_READINGS_H
#define IL_PLAN_READINGS_H

#include "plan/records.h"

typedef struct il_readings {
    il_value *models;  /* {name: version} */
    il_value *streams; /* {name: the stamp of its last event} */
    il_value *files;   /* {path or glob: {file: digest}} */
} il_readings;

il_readings il_readings_new(il_arena *arena);
/* Empty for a build that recorded none, and for NULL. */
il_readings il_readings_of(il_arena *arena, const il_build *build);
const char *il_readings_format(il_arena *arena, il_readings readings);

#endif
