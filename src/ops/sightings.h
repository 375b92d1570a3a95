/* The versions of the source tables that have `changed_by`, and of streams in a team. A writer asks
 * the engines, and notes what it saw, because `plan` asks none and goes by the last sighting. */
#ifndef IL_OPS_SIGHTINGS_H
#define IL_OPS_SIGHTINGS_H

#include "ops/call.h"
#include "plan/plan.h"

/* Adds them to `versions`, as il_observe_sources looks for them. One that cannot be read is left
 * out, so that its readers run and say why. */
il_status il_sight_sources(il_call *call, const il_plan_request *request, il_map *versions,
                           il_error *err);

#endif
