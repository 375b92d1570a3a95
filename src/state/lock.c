#include "state/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "state/backend.h"

struct il_lock {
    il_arena *arena;
    int file;
    il_state *session;
};

static il_status refuse(il_error *err, const char *holder) {
    il_error_set(err, IL_EBUSY, (il_location){0},
                 "another Interlace command (%s) is writing to this project", holder);
    return il_hint(err, "wait for it to finish, or stop it");
}

/* A record lock, because a child that a Python model forks does not inherit one. */
static il_status lock_file(il_lock *lock, const char *state_path, il_error *err) {
    const char *path = il_format(lock->arena, "%s.lock", state_path);
    IL_TRY(il_make_directories(il_path_directory(lock->arena, path), err));
    lock->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock->file < 0) return il_fail_errno(err, "write", path);
    for (;;) {
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        if (fcntl(lock->file, F_SETLK, &whole) == 0) return IL_OK;
        if ((errno != EACCES && errno != EAGAIN) || fcntl(lock->file, F_GETLK, &whole) != 0)
            return il_fail_errno(err, "lock", path);
        if (whole.l_type != F_UNLCK)
            return refuse(err, il_format(lock->arena, "PID %d", (int)whole.l_pid));
    }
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
    *taken = (il_lock){.arena = arena, .file = -1};
    il_status status = config->state_url ? lock_session(taken, config, host, err)
                                         : lock_file(taken, config->state_path, err);
    if (status == IL_OK)
        *lock = taken;
    else
        il_lock_release(taken);
    return status;
}

void il_lock_release(il_lock *lock) {
    if (!lock) return;
    if (lock->file >= 0) close(lock->file);
    il_state_close(lock->session);
    il_arena_free(lock->arena);
}
