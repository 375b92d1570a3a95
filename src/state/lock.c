#include "state/lock.h"

#include <errno.h>

#include "base/file_lock.h"
#include "base/files.h"
#include "state/backend.h"

struct il_lock {
    il_arena *arena;
    il_file_lock *file;
    il_state *session;
};

static il_status refuse(il_error *err, const char *holder) {
    il_error_set(err, IL_EBUSY, (il_location){0},
                 "another Interlace command (%s) is writing to this project", holder);
    return il_hint(err, "wait for it to finish, or stop it");
}

static il_status lock_file(il_lock *lock, const char *state_path, il_error *err) {
    const char *path = il_format(lock->arena, "%s.lock", state_path);
    IL_TRY(il_make_directories(il_path_directory(lock->arena, path), err));
    lock->file = il_file_lock_open(path, O_RDWR | O_CREAT, lock);
    if (!lock->file) return il_fail_errno(err, "write", path);
    while (!il_file_lock_take(lock->file, F_WRLCK)) {
        if (errno != EACCES && errno != EAGAIN) return il_fail_errno(err, "lock", path);
        const int holder = il_file_lock_holder(lock->file, F_WRLCK);
        if (holder) return refuse(err, il_format(lock->arena, "PID %d", holder));
    }
    return IL_OK;
}

static il_status lock_session(il_lock *lock, const il_config *config, const il_host *host,
                              il_error *err) {
    const char *holder = NULL;
    IL_TRY(il_state_open(config, host, IL_READ_WRITE, &lock->session, err));
    IL_TRY(il_state_lock_postgres(lock->session, &holder, err));
    return holder ? refuse(err, holder) : IL_OK;
}

il_status il_lock_acquire(const il_config *config, const il_host *host, il_lock **lock,
                          il_error *err) {
    il_arena *arena = il_arena_new();
    il_lock *taken = IL_NEW(arena, il_lock);
    *taken = (il_lock){.arena = arena};
    il_status status =
        config->state_url
            ? lock_session(taken, config, host, err)
            : lock_file(taken, il_path_join(arena, config->root, config->state_path), err);
    if (status == IL_OK)
        *lock = taken;
    else
        il_lock_release(taken);
    return status;
}

void il_lock_release(il_lock *lock) {
    if (!lock) return;
    il_file_lock_close(lock->file);
    il_state_close(lock->session);
    il_arena_free(lock->arena);
}

void il_lock_cover(const il_lock *lock, il_state *state) {
    state->is_under_lock = true;
    if (lock->session) state->locking_backend = lock->session->locking_backend;
}

bool il_state_is_under_lock(const il_state *state) { return state->is_under_lock; }
