#include "base/file_lock.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"

/* The system reports no PID for a description's lock, so a pin is as many bytes long as its
 * holder's PID. It starts beyond the end of any real file. */
static const off_t pin_start = (off_t)1 << 62;

struct il_file_lock {
    LIST_ENTRY(il_file_lock) link;
    int descriptor, users;
    dev_t device;
    ino_t inode;
    const void *owner;
};

static LIST_HEAD(, il_file_lock) open_locks = LIST_HEAD_INITIALIZER(open_locks);
static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;

static void enter(void) { pthread_mutex_lock(&list_mutex); }

static void leave(void) { pthread_mutex_unlock(&list_mutex); }

static void disown_in_child(void) {
    for (il_file_lock *lock = LIST_FIRST(&open_locks); lock; lock = LIST_NEXT(lock, link)) {
        if (lock->descriptor >= 0) close(lock->descriptor);
        lock->descriptor = -1;
    }
    leave();
}

static void watch_forks(void) { pthread_atfork(enter, leave, disown_in_child); }

static il_file_lock *find(const char *path, const void *owner) {
    struct stat file;
    if (stat(path, &file) != 0) return NULL;
    il_file_lock *lock = LIST_FIRST(&open_locks);
    while (lock &&
           !(lock->owner == owner && lock->device == file.st_dev && lock->inode == file.st_ino))
        lock = LIST_NEXT(lock, link);
    return lock;
}

static il_file_lock *add(const char *path, int flags, const void *owner) {
    const int descriptor = open(path, flags | O_CLOEXEC, 0666);
    if (descriptor < 0) return NULL;
    struct stat file = {0};
    fstat(descriptor, &file);
    il_file_lock *lock = il_heap_alloc(sizeof *lock);
    *lock = (il_file_lock){
        .descriptor = descriptor, .device = file.st_dev, .inode = file.st_ino, .owner = owner};
    LIST_INSERT_HEAD(&open_locks, lock, link);
    return lock;
}

il_file_lock *il_file_lock_open(const char *path, int flags, const void *owner) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    enter();
    il_file_lock *lock = find(path, owner);
    if (!lock) lock = add(path, flags, owner);
    if (lock) lock->users++;
    leave();
    return lock;
}

void il_file_lock_close(il_file_lock *lock) {
    if (!lock) return;
    enter();
    if (--lock->users == 0) {
        /* A child that was started a moment ago may not have closed its copy yet. */
        il_file_lock_control(lock, F_SETLK, &(struct flock){.l_type = F_UNLCK});
        close(lock->descriptor);
        LIST_REMOVE(lock, link);
        free(lock);
    }
    leave();
}

bool il_file_lock_is_open(const char *path, const void *owner) {
    enter();
    const bool found = find(path, owner) != NULL;
    leave();
    return found;
}

int il_file_lock_control(il_file_lock *lock, int command, struct flock *range) {
    range->l_pid = 0;
    if (command == F_GETLK) return fcntl(lock->descriptor, F_OFD_GETLK, range);
    return fcntl(lock->descriptor, command == F_SETLKW ? F_OFD_SETLKW : F_OFD_SETLK, range);
}

bool il_file_lock_take(il_file_lock *lock, short type) {
    return fcntl(lock->descriptor, F_SETLK, &(struct flock){.l_type = type}) == 0 &&
           il_file_lock_pin(lock, type);
}

/* The rest of the record lock keeps others out meanwhile, and stays to tell them the PID. */
bool il_file_lock_pin(il_file_lock *lock, short type) {
    struct flock end = {.l_type = F_UNLCK, .l_start = pin_start};
    struct flock pin = {.l_type = type, .l_start = pin_start, .l_len = getpid()};
    return fcntl(lock->descriptor, F_SETLK, &end) == 0 &&
           il_file_lock_control(lock, F_SETLK, &pin) == 0;
}

void il_file_lock_unpin(il_file_lock *lock) {
    il_file_lock_control(lock, F_SETLK, &(struct flock){.l_type = F_UNLCK, .l_start = pin_start});
}

int il_file_lock_holder(il_file_lock *lock, short type) {
    struct flock found = {.l_type = type, .l_start = pin_start, .l_len = 1};
    if (il_file_lock_control(lock, F_GETLK, &found) != 0 || found.l_type == F_UNLCK) return 0;
    return found.l_start == pin_start ? (int)found.l_len : (int)found.l_pid;
}
