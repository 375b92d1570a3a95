/* SQLite lets a program replace its system calls. For our own files, these move each record lock to
 * one open file description for the file, which the connections share as they would record locks.
 * Calls on any other file, such as a model's own database, pass through. */
#include "state/sqlite_locks.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/file_lock.h"
#include "base/files.h"
#include "base/map.h"

typedef struct open_file {
    LIST_ENTRY(open_file) link;
    int descriptor; /* SQLite's */
    il_file_lock *lock;
} open_file;

static struct {
    int (*open)(const char *, int, int);
    int (*close)(int);
    int (*fcntl)(int, int, ...);
} system_calls;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* for the two below */
static il_map our_paths;
static LIST_HEAD(, open_file) open_files = LIST_HEAD_INITIALIZER(open_files);

static void enter(void) { pthread_mutex_lock(&mutex); }

static void leave(void) { pthread_mutex_unlock(&mutex); }

static open_file *find(int descriptor) {
    open_file *file = LIST_FIRST(&open_files);
    while (file && file->descriptor != descriptor) file = LIST_NEXT(file, link);
    return file;
}

static int open_noting(const char *path, int flags, int mode) {
    const int descriptor = system_calls.open(path, flags, mode);
    if (descriptor < 0) return descriptor;
    enter();
    const bool is_ours = il_map_get(&our_paths, path) != NULL;
    leave();
    if (!is_ours) return descriptor;
    /* A model may ask for read-only access to a file that we write to later. */
    il_file_lock *lock = il_file_lock_open(path, O_RDWR, &open_files);
    if (!lock) return descriptor; /* nobody here can write to it, so no commit is at stake */
    open_file *file = il_heap_alloc(sizeof *file);
    *file = (open_file){.descriptor = descriptor, .lock = lock};
    enter();
    LIST_INSERT_HEAD(&open_files, file, link);
    leave();
    return descriptor;
}

static int close_noted(int descriptor) {
    enter();
    open_file *file = find(descriptor);
    if (file) LIST_REMOVE(file, link);
    leave();
    if (file) il_file_lock_close(file->lock);
    free(file);
    return system_calls.close(descriptor);
}

static int control(int descriptor, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *); /* as the C library reads it, whatever it is */
    va_end(arguments);
    const open_file *file = NULL;
    if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) {
        enter();
        file = find(descriptor);
        leave();
    }
    return file ? il_file_lock_control(file->lock, command, argument)
                : system_calls.fcntl(descriptor, command, argument);
}

static void replace_system_calls(void) {
    our_paths = il_map_new_exact(il_arena_new());
    pthread_atfork(enter, leave, leave);
    sqlite3_vfs *vfs = sqlite3_vfs_find(NULL);
    system_calls.open = (int (*)(const char *, int, int))vfs->xGetSystemCall(vfs, "open");
    system_calls.close = (int (*)(int))vfs->xGetSystemCall(vfs, "close");
    system_calls.fcntl = (int (*)(int, int, ...))vfs->xGetSystemCall(vfs, "fcntl");
    vfs->xSetSystemCall(vfs, "close", (sqlite3_syscall_ptr)close_noted);
    vfs->xSetSystemCall(vfs, "fcntl", (sqlite3_syscall_ptr)control);
    vfs->xSetSystemCall(vfs, "open", (sqlite3_syscall_ptr)open_noting);
}

static void note_as_ours(const char *path) {
    if (!our_paths.arena || il_map_get(&our_paths, path)) return;
    path = il_strdup(our_paths.arena, path);
    il_map_put(&our_paths, path, path);
}

void il_sqlite_guard_locks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, replace_system_calls);
}

int il_sqlite_open(const char *path, sqlite3 **database) {
    il_arena *arena = il_arena_new();
    const char *resolved = il_path_resolve(arena, IL_HERE, path); /* as SQLite will spell it */
    enter();
    note_as_ours(resolved);
    note_as_ours(il_format(arena, "%s-shm", resolved));
    leave();
    il_arena_free(arena);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const int result = sqlite3_open_v2(path, database, flags, NULL);
    /* On macOS a plain sync leaves the bytes in the disk's cache. */
    return result ? result : sqlite3_exec(*database, "PRAGMA fullfsync = ON", NULL, NULL, NULL);
}
