/* What a cancelled run has to say for itself. */
#ifndef IL_EXEC_INTERRUPTION_H
#define IL_EXEC_INTERRUPTION_H

#include "exec/execute.h"

/* Writes in place and deliveries commit by themselves, so the error names those that did. */
void il_explain_interruption(const il_execution *execution, il_error *err);

#endif
