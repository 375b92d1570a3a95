#include "daemon/control.h"

#include <assert.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/system.h"
#include "daemon/job.h"
#include "workspace/channel.h"
#include "workspace/spool.h"

/* A command that is suspended must not hold up the daemon's writer for longer. */
static const struct timeval SEND_TIME = {.tv_sec = 10};
static const int64_t POLL = IL_SECOND / 20, ANSWER_POLL = IL_SECOND / 2000;

struct il_control {
    il_daemon *daemon;
    const char *path;
    int listener;
    pthread_t acceptor;
    atomic_bool stopping;
    atomic_int sessions;
};

typedef enum answer { UNANSWERED, YES, NO } answer;

/* One thread listens to the command, while another performs its operation. */
typedef struct session {
    il_control *control;
    il_channel channel;
    const il_operation *operation;
    il_job job;
    pthread_mutex_t sending;
    _Atomic answer answer;
    atomic_bool done;
} session;

static void send_to_command(session *current, const char *key, const il_value *value) {
    pthread_mutex_lock(&current->sending);
    if (!il_channel_send(&current->channel, key, value))
        shutdown(current->channel.socket, SHUT_RDWR);
    pthread_mutex_unlock(&current->sending);
}

static void send_event(void *context, const il_value *event) {
    send_to_command(context, "event", event);
}

static bool await_answer(session *current, const char *key, const il_value *value) {
    current->answer = UNANSWERED;
    send_to_command(current, key, value);
    while (current->answer == UNANSWERED && !il_cancelled(&current->job.cancel))
        il_sleep(ANSWER_POLL);
    return current->answer == YES;
}

static bool ask_command(void *context, const il_value *plan) {
    return await_answer(context, "confirm", plan);
}

static bool send_part(void *context, const il_value *part) {
    return await_answer(context, "part", part);
}

static il_status send_rows(void *context, struct ArrowArrayStream *rows, il_error *err) {
    session *current = context;
    const il_call *call = &current->job.call;
    const char *path = NULL;
    il_status status = il_spool_write(call, rows, &path, err);
    if (status == IL_OK && !await_answer(current, "rows", il_string(call->arena, path)))
        status = il_cancel_check(call->cancel, err);
    il_spool_remove(call, path);
    return status;
}

static void *perform(void *argument) {
    session *current = argument;
    il_call *call = &current->job.call;
    il_error err = {0};
    if (current->operation) {
        il_job_perform(current->control->daemon, &current->job, current->operation, &err);
    } else {
        il_error_set(&err, IL_EREFUSED, (il_location){0},
                     "the running daemon is Interlace " IL_VERSION ", which cannot do this");
        il_hint(&err, "restart the daemon, so that it is the same version as this command");
    }
    il_value *last = il_object(call->arena);
    il_put_bool(last, "done", true);
    if (call->result) il_put(last, "result", call->result);
    if (err.status) il_put(last, "error", il_error_to_value(call->arena, &err));
    send_to_command(current, NULL, last);
    il_error_clear(&err);
    current->done = true;
    return NULL;
}

static bool is_concerned(const session *current, const il_value *request) {
    const il_operation *operation = current->operation;
    return operation->scope != IL_LOCKS_CHOSEN && operation->scope != IL_LOCKS_SWEEPING &&
           (operation->scope == IL_LOCKS_PROJECT ||
            il_equal_nocase(il_operation_environment(operation, request),
                            current->control->daemon->options.environment));
}

static void serve_command(session *current, const il_value *opening, il_arena *arena) {
    if (il_get_int(opening, "protocol", 0) == IL_CONTROL_PROTOCOL)
        current->operation = il_operation_find(il_get_string(opening, "operation"));
    if (current->operation && il_get_bool(opening, "may_work_beside") &&
        !is_concerned(current, il_get(opening, "request"))) {
        send_to_command(current, "declined", il_bool(arena, true));
        return;
    }
    il_arena *call_arena = il_arena_new();
    current->job.from_disk = current->job.is_command = true;
    current->job.variables = il_value_copy(call_arena, il_get(opening, "variables"));
    current->job.call =
        (il_call){.arena = call_arena,
                  .request = il_value_copy(call_arena, il_get(opening, "request")),
                  .events = {send_event, current},
                  .confirm = il_get_bool(opening, "can_confirm") ? ask_command : NULL,
                  .confirm_context = current,
                  .take_part = il_get_bool(opening, "takes_parts") ? send_part : NULL,
                  .part_context = current,
                  .confined = il_get_bool(opening, "confined"),
                  .user = il_strdup(call_arena, il_get_string(opening, "user")),
                  .rows = {il_get_bool(opening, "takes_rows") ? send_rows : NULL, current}};
    pthread_t performer;
    il_thread_start(&performer, perform, current);
    while (!current->done && !current->channel.closed) {
        il_arena *scratch = il_arena_new();
        const il_value *message = il_channel_receive(&current->channel, scratch);
        if (il_get(message, "answer")) current->answer = il_get_bool(message, "answer") ? YES : NO;
        if (il_get(message, "cancel") || current->channel.closed)
            il_cancel_request(&current->job.cancel);
        il_arena_free(scratch);
    }
    pthread_join(performer, NULL);
    il_arena_free(call_arena);
}

static void *hold_session(void *argument) {
    session *current = argument;
    il_control *control = current->control;
    il_arena *arena = il_arena_new();
    current->channel.unread = il_buf_new(arena);
    const il_value *opening = NULL;
    while (!opening && !current->channel.closed && !control->stopping)
        opening = il_channel_receive(&current->channel, arena);
    if (opening) serve_command(current, opening, arena);
    close(current->channel.socket);
    il_arena_free(arena);
    free(current);
    control->sessions--;
    return NULL;
}

enum { STOP_CHECK_MILLISECONDS = 500 };

static void *accept_commands(void *argument) {
    il_control *control = argument;
    while (!control->stopping) {
        /* Only on Linux does shutting a listener down end the wait. */
        struct pollfd waiting = {.fd = control->listener, .events = POLLIN};
        if (poll(&waiting, 1, STOP_CHECK_MILLISECONDS) <= 0) continue;
        int accepted = il_socket_accept(control->listener);
        if (accepted < 0) {
            if (!control->stopping) il_sleep(POLL);
            continue;
        }
        setsockopt(accepted, SOL_SOCKET, SO_SNDTIMEO, &SEND_TIME, sizeof SEND_TIME);
        session *started = il_heap_alloc(sizeof *started);
        *started = (session){
            .control = control, .channel.socket = accepted, .sending = PTHREAD_MUTEX_INITIALIZER};
        control->sessions++;
        pthread_t thread;
        il_thread_start(&thread, hold_session, started);
        pthread_detach(thread);
    }
    return NULL;
}

il_status il_control_open(il_daemon *daemon, il_control **control, il_error *err) {
    il_workspace *workspace = daemon->options.workspace;
    const char *root = workspace->host.root;
    const char *path = il_path_join(workspace->arena, root, IL_CONTROL_SOCKET);
    IL_TRY(il_make_directories(il_path_directory(workspace->arena, path), err));
    assert(daemon->state); /* which keeps other daemons out, so what is there is a dead one's */
    unlink(path);
    il_spool_clear(root);
    int listener = il_socket_open();
    if (listener < 0) return il_fail_errno(err, "listen on", path);
    if (il_socket_reach(listener, root, IL_CONTROL_SOCKET, true) ||
        chmod(path, S_IRUSR | S_IWUSR) || listen(listener, SOMAXCONN)) {
        il_status status = il_fail_errno(err, "listen on", path);
        close(listener);
        return status;
    }
    *control = il_heap_alloc(sizeof **control);
    **control = (il_control){.daemon = daemon, .path = path, .listener = listener};
    il_thread_start(&(*control)->acceptor, accept_commands, *control);
    return IL_OK;
}

void il_control_stop_listening(il_control *control) {
    if (!control || atomic_exchange(&control->stopping, true)) return;
    unlink(control->path);
    shutdown(control->listener, SHUT_RDWR);
    pthread_join(control->acceptor, NULL);
    close(control->listener);
}

void il_control_close(il_control *control) {
    il_control_stop_listening(control);
    while (control && control->sessions) il_sleep(POLL);
    free(control);
}
