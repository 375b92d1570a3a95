/* What keeps the daemon from its work. Each is logged and notified as it begins and as it ends.
 * What was notified outlasts the daemon, so a restart neither repeats it nor loses its end. */
#ifndef IL_DAEMON_TROUBLES_H
#define IL_DAEMON_TROUBLES_H

#include "daemon/daemon.h"

/* `subject` is such as "the state", and holds no secret. `failure` is empty if all is well with it,
 * and is cleared. The daemon is unavailable while one lasts that `is_vital`. */
void il_trouble_note(il_daemon *daemon, const char *subject, bool is_vital, il_error *failure);
/* Only notifies, since the command reports why it did not start. */
void il_trouble_note_start(il_daemon *daemon, il_status status);
/* Ends those whose subject starts with `prefix` and is not among `left`, as after an apply. */
void il_troubles_retire(il_daemon *daemon, const char *prefix, il_strings left);
/* For something that happened once. */
void il_daemon_warn(il_daemon *daemon, const char *message);
/* For something that each start would find again, and that is notified only the first time. */
void il_daemon_warn_of_lasting(il_daemon *daemon, const char *message);

il_strings il_troubles(il_daemon *daemon, il_arena *arena, bool *any_is_vital);
bool il_troubles_any(il_daemon *daemon);
void il_troubles_free(il_daemon *daemon);
/* Starts the sending of notices that are left over; see il_outbox_send. */
void il_troubles_resend(il_daemon *daemon, bool lingers);

#endif
