#include "state/lock.h"

#include <errno.h>

#include "base/clock.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/thread.h"
#include "state/advisory.h"
#include "state/backend.h"
#include <assert.h>

struct il_lock {
    il_arena *arena;
    il_file_lock *file;
    const char *state_path;
    il_state *session;
    bool is_shared, has_turn;
};

enum { QUEUING_MILLISECONDS = 250 };
static const int64_t QUIET_WAIT = 5 * IL_SECOND;

bool il_writers_share(const il_config *config) {
    bool shares = config->state_url != NULL;
    for (size_t i = 0; i < config->engines.count; i++)
        shares &= config->engines.items[i]->type->is_server;
    return shares;
}

static il_status refuse(il_error *err, const char *holder, const char *environment) {
    if (il_equal(environment, IL_SWEEPER))
        il_error_set(err, IL_EBUSY, (il_location){0}, "another gc (%s) is running", holder);
    else
        il_error_set(err, IL_EBUSY, (il_location){0},
                     "another Interlace command (%s) is writing to %s", holder,
                     environment ? environment : "this project");
    return il_hint(err, "wait for it to finish, or stop it");
}

static il_status lock_file(il_lock *lock, bool queues, il_error *err) {
    const char *path = il_format(lock->arena, "%s.lock", lock->state_path);
    IL_TRY(il_make_directories(il_path_directory(lock->arena, path), err));
    if (!lock->file) lock->file = il_file_lock_open(path, O_RDWR | O_CREAT, lock);
    if (!lock->file) return il_fail_errno(err, "write", path);
    if (queues) il_sleep(QUEUING_MILLISECONDS * (IL_SECOND / 1000));
    while (!il_file_lock_take(lock->file, F_WRLCK)) {
        if (errno != EACCES && errno != EAGAIN) return il_fail_errno(err, "lock", path);
        const int holder = il_file_lock_holder(lock->file, F_WRLCK);
        if (holder) return refuse(err, il_format(lock->arena, "PID %d", holder), NULL);
    }
    return IL_OK;
}

il_status il_lock_open(const il_config *config, const il_host *host, il_lock **lock,
                       il_error *err) {
    il_state *session = NULL;
    if (config->state_url) IL_TRY(il_state_open(config, host, IL_READ_WRITE, &session, err));
    il_arena *arena = il_arena_new();
    *lock = IL_NEW(arena, il_lock);
    **lock = (il_lock){arena, .state_path = il_path_join(arena, config->root, config->state_path),
                       .session = session};
    return IL_OK;
}

il_status il_lock_take(il_lock *lock, const char *environment, bool queues, il_error *err) {
    assert(!lock->has_turn); /* the environment's holder needs a turn before it can end */
    if (!lock->session) return lock_file(lock, queues, err);
    const int patience = queues ? QUEUING_MILLISECONDS : 1;
    const char *holder = NULL;
    if (!lock->is_shared)
        IL_TRY(il_advisory_take(lock->session, environment ? IL_SHARE_OF_PROJECT : IL_WHOLE_PROJECT,
                                NULL, patience, &holder, err));
    if (holder) return refuse(err, holder, NULL);
    lock->is_shared = environment != NULL;
    if (environment)
        IL_TRY(
            il_advisory_take(lock->session, IL_ENVIRONMENT, environment, patience, &holder, err));
    return holder ? refuse(err, holder, environment) : IL_OK;
}

il_status il_lock_acquire(const il_config *config, const il_host *host, il_lock **lock,
                          il_error *err) {
    IL_TRY(il_lock_open(config, host, lock, err));
    if (il_lock_take(*lock, NULL, false, err) == IL_OK) return IL_OK;
    il_lock_release(*lock);
    *lock = NULL;
    return err->status;
}

bool il_lock_is_shared(const il_lock *lock) { return lock && lock->is_shared; }

il_status il_lock_take_turn(il_lock *lock, const il_cancel *cancel, const il_events *events,
                            il_error *err) {
    int64_t explain_at = il_monotonic() + QUIET_WAIT;
    while (lock->is_shared && !lock->has_turn) {
        const char *holder = NULL;
        IL_TRY(il_advisory_take(lock->session, IL_TURN, NULL, QUEUING_MILLISECONDS, &holder, err));
        lock->has_turn = !holder;
        if (holder) IL_TRY(il_cancel_check(cancel, err));
        if (!holder || il_monotonic() < explain_at) continue;
        explain_at = INT64_MAX;
        il_warn(events, "waiting for another Interlace command (%s) to finish planning", holder);
    }
    return IL_OK;
}

void il_lock_end_turn(il_lock *lock) {
    if (!lock || !lock->has_turn) return;
    il_advisory_end_turn(lock->session);
    lock->has_turn = false;
}

il_status il_state_lock_daemon(il_state *state, il_error *err) {
    const char *holder = NULL;
    if (state->connection)
        IL_TRY(il_advisory_take(state, IL_DAEMON, NULL, QUEUING_MILLISECONDS, &holder, err));
    if (!holder) return IL_OK;
    il_error_set(err, IL_EBUSY, (il_location){0}, "another daemon (%s) serves this project",
                 holder);
    return il_hint(err, "a project has one queue and one daemon; stop that one first");
}

void il_lock_release(il_lock *lock) {
    if (!lock) return;
    il_file_lock_close(lock->file);
    il_state_close(lock->session);
    il_arena_free(lock->arena);
}

void il_lock_cover(const il_lock *lock, il_state *state) {
    state->is_under_lock = true;
    state->is_shared = lock->is_shared;
    if (lock->session) state->locking_backend = lock->session->locking_backend;
}

bool il_state_is_under_lock(const il_state *state) { return state->is_under_lock; }

il_status il_state_verify_lock(il_state *state, il_error *err) {
    return il_advisory_verify(state, err);
}
