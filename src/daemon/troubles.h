/* What keeps the daemon from its work. Each is logged and notified as it begins and as it ends. */
#ifndef IL_DAEMON_TROUBLES_H
#define IL_DAEMON_TROUBLES_H

#include "daemon/daemon.h"

/* `subject` is such as "the state", and holds no secret. `failure` is empty if all is well with it,
 * and is cleared. The daemon is unavailable while one lasts that `is_vital`. */
void il_trouble_note(il_daemon *daemon, const char *subject, bool is_vital, il_error *failure);
/* For something that happened once. */
void il_daemon_warn(il_daemon *daemon, const char *message);

il_strings il_troubles(il_daemon *daemon, il_arena *arena, bool *any_is_vital);
void il_troubles_free(il_daemon *daemon);
/* Starts the sending of notices that are left over. */
void il_troubles_resend(il_daemon *daemon);

#endif
