/* The line between a command and the daemon of its project: one JSON object a line, over a Unix
 * socket. Only the daemon's user can open the socket, so no API key is needed.
 *
 * The command sends {protocol, operation, request, variables, can_confirm, takes_rows,
 * takes_parts}, and later {answer} or {cancel}. The daemon sends any number of {event}, {confirm:
 * plan}, {rows: file} and {part}, and last {done, result, error}. It waits for an {answer} to all
 * of those but the first and the last. */
#ifndef IL_WORKSPACE_CHANNEL_H
#define IL_WORKSPACE_CHANNEL_H

#include "base/value.h"

#define IL_CONTROL_SOCKET ".interlace/daemon.sock"
enum { IL_CONTROL_PROTOCOL = 1 };

/* Starts as {socket, il_buf_new(arena)}. One thread reads; the writers take turns. */
typedef struct il_channel {
    int socket;
    il_buf unread;
    size_t searched;
    bool closed;
} il_channel;

/* Sends {key: value}; or, without a key, the value itself. False if the other side has gone. */
bool il_channel_send(const il_channel *channel, const char *key, const il_value *value);
/* NULL if nothing whole came within a short time, or the line is closed. */
il_value *il_channel_receive(il_channel *channel, il_arena *arena);

#endif
