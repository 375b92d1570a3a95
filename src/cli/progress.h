/* Shows an operation's events: a line for each model that ends and, at a colour terminal, a live
 * view of those that are running. */
#ifndef IL_CLI_PROGRESS_H
#define IL_CLI_PROGRESS_H

#include "base/cancel.h"
#include "base/events.h"
#include "cli/output.h"

typedef struct il_progress il_progress;

il_progress *il_progress_open(il_output *log, const il_cancel *cancel);
il_events il_progress_events(il_progress *progress);
/* Takes the live view down, so that the caller may write. Only while no model is running. */
void il_progress_pause(il_progress *progress);
void il_progress_close(il_progress *progress);

#endif
