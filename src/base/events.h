/* Progress and warnings on their way to a terminal or to the daemon's clients. */
#ifndef IL_BASE_EVENTS_H
#define IL_BASE_EVENTS_H

#include "base/value.h"

/* `emit` is called from any thread, and copies what it keeps. Every event has a "type":
 *
 *   warning          {message, hint?, file?, line?, column?}
 *   run_started      {run, environment, command, models: how many will report}
 *   model_started    {run, model, action}
 *   model_progress   {run, model, message, rows}
 *   model_finished   {run, model, action, status: ok | failed | skipped | cancelled, seconds,
 *                     rows?: {inserted, updated, deleted}, error?}
 *   run_finished     {run, environment, status: succeeded | failed | cancelled, seconds}
 *   cases_started    {engine, version, schema, cases: how many will report}
 *   case_finished    {case: {group, name, holds, seconds, error?}} */
typedef struct il_events {
    void (*emit)(void *context, const il_value *event);
    void *context;
} il_events;

static inline il_value *il_event_new(il_arena *arena, const char *type) {
    il_value *event = il_object(arena);
    il_put_string(event, "type", type);
    return event;
}

static inline void il_emit(const il_events *events, const il_value *event) {
    if (events && events->emit) events->emit(events->context, event);
}

typedef struct il_warning {
    const char *message, *hint;
    il_location location;
} il_warning;

typedef IL_VEC(il_warning) il_warnings;

il_value *il_warning_to_value(il_arena *arena, const il_warning *warning); /* as an event */
void il_warn(const il_events *events, const char *format, ...) IL_PRINTF(2, 3);

#endif
