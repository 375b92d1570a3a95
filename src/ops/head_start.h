/* Gives another core what a call is about to need, while this one loads the project. Where that
 * would be unsafe or of no use, each thing is still opened when it is asked for. */
#ifndef IL_OPS_HEAD_START_H
#define IL_OPS_HEAD_START_H

#include "ops/call.h"

/* As il_call_project. A call that only reads a state file gets its records too. */
il_status il_read_records_ahead(il_call *call, il_error *err);
/* Begins to open the warehouse, if that is one file. A call that writes first takes the writer's
 * lock, if it is free and the request says nothing of waiting for it. */
il_status il_open_engine_ahead(il_call *call, il_error *err);

#endif
