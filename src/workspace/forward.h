/* Lets a call work while a daemon holds the warehouse. */
#ifndef IL_WORKSPACE_FORWARD_H
#define IL_WORKSPACE_FORWARD_H

#include "ops/operation.h"

/* As il_perform; but if the operation needs what a running daemon holds, the daemon performs it.
 * Events, the question, rows and cancellation pass between them. */
il_status il_perform_or_forward(const il_operation *operation, il_call *call, il_error *err);

#endif
