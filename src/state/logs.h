/* What models printed and logged, and the end of all that the state has of users' rows. */
#ifndef IL_STATE_LOGS_H
#define IL_STATE_LOGS_H

#include "state/state.h"

/* `lines` is [{time: an instant, text}]. */
il_status il_log_store(il_state *state, int64_t run, const char *model, const il_value *lines,
                       il_error *err);
/* [{time, model, text}], in the order of time. `model` may be NULL. */
il_status il_logs_load(il_state *state, il_arena *arena, int64_t run, const char *model,
                       il_value **lines, il_error *err);

/* Removes the logs, and the sample rows and tracebacks of runs and checks, up to an instant. */
il_status il_state_forget_rows(il_state *state, il_arena *arena, int64_t until, il_error *err);

#endif
