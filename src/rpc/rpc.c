#include "rpc/rpc.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/json.h"

/* A signal may reach another thread than the one that waits. */
static const int64_t LONGEST_WAIT = IL_SECOND / 2;

il_status il_rpc_open(il_rpc *rpc, il_framing framing, int output, const il_cancel *stop,
                      il_error *err) {
    *rpc = (il_rpc){fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), output,
                    .frames.framing = framing, .stop = stop, .turn = PTHREAD_MUTEX_INITIALIZER};
    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (rpc->input < 0 || nothing < 0 || pipe(rpc->bell) != 0)
        return il_fail_errno(err, "read", "standard input");
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    return IL_OK;
}

void il_rpc_close(il_rpc *rpc) {
    assert(!rpc->job);
    close(rpc->input);
    close(rpc->bell[0]);
    close(rpc->bell[1]);
    il_frames_clear(&rpc->frames);
}

static il_value *new_message(void) {
    il_value *message = il_object(il_arena_new());
    il_put_string(message, "jsonrpc", "2.0");
    return message;
}

/* It frees the message. If the client has gone, the input ends too. */
static void send_message(il_rpc *rpc, il_value *message) {
    const char *json = il_json(message->arena, message);
    const char *rest =
        rpc->frames.framing == IL_ON_OWN_LINE
            ? il_format(message->arena, "%s\n", json)
            : il_format(message->arena, "Content-Length: %zu\r\n\r\n%s", strlen(json), json);
    pthread_mutex_lock(&rpc->turn);
    for (const char *end = rest + strlen(rest); rest < end;) {
        const ssize_t written = write(rpc->output, rest, (size_t)(end - rest));
        if (written > 0)
            rest += written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){rpc->output, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    pthread_mutex_unlock(&rpc->turn);
    il_arena_free(message->arena);
}

void il_rpc_answer(il_rpc *rpc, const il_value *request, il_value *result) {
    if (!il_get(request, "id")) return;
    il_value *message = new_message();
    il_put(message, "id", il_get(request, "id"));
    il_put(message, "result", result);
    send_message(rpc, message);
}

static void send_error(il_rpc *rpc, const il_value *request, il_rpc_code code, const char *text) {
    il_value *message = new_message();
    il_put(message, "id", il_get_string(request, "id") ? il_get(request, "id") : NULL);
    il_value *error = il_put_object(message, "error");
    il_put_int(error, "code", code);
    il_put_string(error, "message", text);
    send_message(rpc, message);
}

void il_rpc_refuse(il_rpc *rpc, const il_value *request, il_rpc_code code, const char *format,
                   ...) {
    if (!il_get(request, "id")) return;
    il_arena *arena = il_arena_new();
    va_list arguments;
    va_start(arguments, format);
    send_error(rpc, request, code, il_vformat(arena, format, arguments));
    va_end(arguments);
    il_arena_free(arena);
}

void il_rpc_refuse_with(il_rpc *rpc, const il_value *request, il_rpc_code code,
                        const il_error *err) {
    il_rpc_refuse(rpc, request, code, "%s%s%s", err->message, err->hint ? "; " : "",
                  err->hint ? err->hint : "");
}

static void send_call(il_rpc *rpc, il_value *message, const char *method, il_value *parameters) {
    il_put_string(message, "method", method);
    il_put(message, "params", parameters);
    send_message(rpc, message);
}

void il_rpc_notify(il_rpc *rpc, const char *method, il_value *parameters) {
    send_call(rpc, new_message(), method, parameters);
}

void il_rpc_request(il_rpc *rpc, const char *method, il_value *parameters) {
    il_value *message = new_message();
    il_put_string(message, "id", method);
    send_call(rpc, message, method, parameters);
}

/* Returns whether any came. */
static bool read_bytes(il_rpc *rpc, int64_t patience) {
    struct pollfd files[] = {{rpc->input, POLLIN}, {rpc->bell[0], POLLIN}};
    poll(files, IL_COUNT(files), (int)((patience < LONGEST_WAIT ? patience : LONGEST_WAIT) / 1000));
    char bytes[1 << 16];
    const ssize_t length = files[0].revents ? read(rpc->input, bytes, sizeof bytes) : 0;
    if (length > 0) il_frames_add(&rpc->frames, bytes, (size_t)length);
    rpc->has_ended =
        il_cancelled(rpc->stop) ||
        (files[0].revents && (!length || (length < 0 && errno != EINTR && errno != EAGAIN)));
    return length > 0;
}

const il_value *il_rpc_receive(il_rpc *rpc, il_arena *arena, int64_t patience) {
    il_value *message = NULL;
    il_error err = {0};
    while (!il_frames_next(&rpc->frames, arena, &message, &err))
        if (rpc->has_ended || !read_bytes(rpc, patience)) return NULL;
    if (il_get_string(message, "method")) return message;
    if (!message)
        send_error(rpc, NULL, IL_RPC_UNREADABLE, err.message);
    else if (!il_get(message, "result") && !il_get(message, "error"))
        send_error(rpc, message, IL_RPC_INVALID, "a message is an object with a method");
    il_error_clear(&err);
    return NULL;
}

static void *work(void *context) {
    il_rpc *rpc = context;
    rpc->job(rpc->job_context);
    rpc->job_is_done = true;
    while (write(rpc->bell[1], "", 1) < 0 && errno == EINTR) continue;
    return NULL;
}

void il_rpc_start_job(il_rpc *rpc, void (*job)(void *context), void *context) {
    assert(!rpc->job);
    rpc->job = job;
    rpc->job_context = context;
    rpc->job_is_done = false;
    il_thread_start(&rpc->worker, work, rpc);
}

bool il_rpc_end_job(il_rpc *rpc, bool waits) {
    if (!rpc->job || !(waits || rpc->job_is_done)) return false;
    pthread_join(rpc->worker, NULL);
    char ring = 0;
    while (read(rpc->bell[0], &ring, 1) < 0 && errno == EINTR) continue;
    rpc->job = NULL;
    return true;
}
