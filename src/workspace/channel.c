#include "workspace/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "base/json.h"

enum { POLL_MILLISECONDS = 50 };

bool il_channel_send(const il_channel *channel, const char *key, const il_value *value) {
    il_arena *arena = il_arena_new();
    il_buf line = il_buf_new(arena);
    if (key) il_buf_printf(&line, "{\"%s\":", key);
    il_json_write(&line, value, false);
    il_buf_puts(&line, key ? "}\n" : "\n");
    size_t sent = 0;
    while (sent < line.length) {
        ssize_t count = send(channel->socket, line.text + sent, line.length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) break;
        if (count > 0) sent += (size_t)count;
    }
    il_arena_free(arena);
    return sent == line.length;
}

static il_value *take_line(il_channel *channel, il_arena *arena) {
    il_buf *unread = &channel->unread;
    char *end = memchr(unread->text + channel->searched, '\n', unread->length - channel->searched);
    channel->searched = end ? 0 : unread->length;
    if (!end) return NULL;
    size_t length = (size_t)(end - unread->text) + 1;
    il_value *message = NULL;
    il_error unreadable = {0};
    if (il_json_parse(arena, unread->text, length, &message, &unreadable)) channel->closed = true;
    il_error_clear(&unreadable);
    unread->length -= length;
    memmove(unread->text, end + 1, unread->length);
    return channel->closed ? NULL : message;
}

il_value *il_channel_receive(il_channel *channel, il_arena *arena) {
    il_value *message = take_line(channel, arena);
    struct pollfd waiting = {.fd = channel->socket, .events = POLLIN};
    if (message || channel->closed || poll(&waiting, 1, POLL_MILLISECONDS) <= 0) return message;
    char bytes[1 << 16];
    ssize_t count = recv(channel->socket, bytes, sizeof bytes, 0);
    if (count > 0) il_buf_add(&channel->unread, bytes, (size_t)count);
    channel->closed = count == 0 || (count < 0 && errno != EINTR);
    return take_line(channel, arena);
}
