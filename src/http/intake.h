/* Turns a request's body into events for the stream log. All that could stop a flush is judged
 * here, because an event that was acknowledged cannot be refused later. */
#ifndef IL_HTTP_INTAKE_H
#define IL_HTTP_INTAKE_H

#include "http/json_input.h"
#include "state/stream_log.h"

/* Reads an object, an array of them, or one a line, for `append->stream`. */
il_status il_intake(il_arena *arena, const il_config *config, il_json_input input,
                    il_append *append, il_error *err);

#endif
