/* The daemon's end of the channel: it performs the operations that commands forward. */
#ifndef IL_DAEMON_CONTROL_H
#define IL_DAEMON_CONTROL_H

#include "daemon/daemon.h"

typedef struct il_control il_control;

il_status il_control_open(il_daemon *daemon, il_control **control, il_error *err);
/* Both take NULL. The second waits for the commands that are connected. */
void il_control_stop_listening(il_control *control);
void il_control_close(il_control *control);

#endif
