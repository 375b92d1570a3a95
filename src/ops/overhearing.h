/* Keeps the warnings that a call gives, for its run's record. */
#ifndef IL_OPS_OVERHEARING_H
#define IL_OPS_OVERHEARING_H

#include <pthread.h>

#include "base/events.h"

typedef struct il_overhearing {
    il_events *overheard, original;
    pthread_mutex_t mutex;
    il_value *warnings; /* the first different ones: [{message, hint?, file?, line?, column?}] */
} il_overhearing;

/* All of the events still go where they went. `self` must not move until it is stopped. */
void il_overhearing_start(il_overhearing *self, il_events *events);
il_value *il_overheard_warnings(il_overhearing *self, il_arena *arena);
void il_overhearing_stop(il_overhearing *self);

#endif
