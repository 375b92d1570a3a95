/* Tells the receivers under `notify` of each change in what is wrong. The state remembers what they
 * were told, so that all checkouts and the daemon say it once between them. */
#ifndef IL_OPS_ALERTS_H
#define IL_OPS_ALERTS_H

#include "ops/call.h"

/* How something is now. */
typedef struct il_alarm {
    const char *model, *check; /* "" for the run as a whole, and for the model itself */
    const char *event;         /* failure, warning or stale; NULL if all is well */
    const char *message;       /* it quotes no row, and no engine's or function's words */
} il_alarm;

typedef IL_VEC(il_alarm) il_alarms;

/* From results as exec/checks.h makes them. */
void il_alarms_of_checks(il_arena *arena, const il_value *results, il_alarms *alarms);
/* Ends what was told of the models and checks that the call's project no longer has. */
void il_alarms_of_removals(il_call *call, const char *environment, il_alarms *alarms);
/* What goes wrong here is only a warning. */
void il_alert(il_call *call, const char *environment, int64_t run, il_alarms alarms);
/* Once the call has let go of its lock. */
void il_alerts_send(il_call *call);

#endif
