#include "base/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __APPLE__

#include <libproc.h>
#include <mach-o/dyld.h>

bool il_executable_path(char path[static PATH_MAX]) {
    char started[PATH_MAX];
    return _NSGetExecutablePath(started, &(uint32_t){sizeof started}) == 0 &&
           realpath(started, path);
}

void il_heap_favour_speed(void) {}

struct timespec il_stat_modified(const struct stat *facts) { return facts->st_mtimespec; }

struct timespec il_stat_changed(const struct stat *facts) { return facts->st_ctimespec; }

int il_folder_open(const char *path) { return open(path, O_SEARCH | O_CLOEXEC); }

/* Not every file system has the full sync. */
int il_file_sync(int file) { return fcntl(file, F_FULLFSYNC) == 0 ? 0 : fsync(file); }

int il_file_exchange(const char *from, const char *to) { return renamex_np(from, to, RENAME_SWAP); }

ssize_t il_file_send(int target, int source, size_t most) {
    char bytes[1 << 18];
    const ssize_t count = read(source, bytes, most < sizeof bytes ? most : sizeof bytes);
    for (ssize_t sent = 0; sent < count;) {
        const ssize_t written = write(target, bytes + sent, (size_t)(count - sent));
        if (written < 0 && errno != EINTR) return -1;
        if (written > 0) sent += written;
    }
    return count;
}

static bool writes_to(pid_t process, const struct stat *file) {
    const int room = proc_pidinfo(process, PROC_PIDLISTFDS, 0, NULL, 0);
    struct proc_fdinfo *descriptors = room > 0 ? malloc((size_t)room) : NULL;
    if (!descriptors) return false;
    const int size = proc_pidinfo(process, PROC_PIDLISTFDS, 0, descriptors, room);
    bool writes = false;
    for (int i = 0; !writes && i < size / (int)sizeof *descriptors; i++) {
        struct vnode_fdinfo held;
        writes = proc_pidfdinfo(process, descriptors[i].proc_fd, PROC_PIDFDVNODEINFO, &held,
                                sizeof held) == sizeof held &&
                 held.pfi.fi_openflags & FWRITE && held.pvi.vi_stat.vst_ino == file->st_ino &&
                 (dev_t)held.pvi.vi_stat.vst_dev == file->st_dev;
    }
    free(descriptors);
    return writes;
}

bool il_file_has_writer(const char *path) {
    struct stat file;
    pid_t users[256];
    if (stat(path, &file) != 0) return false;
    const int size = proc_listpidspath(PROC_ALL_PIDS, 0, path, 0, users, sizeof users);
    for (int i = 0; i < size / (int)sizeof *users; i++)
        if (writes_to(users[i], &file)) return true;
    return false;
}

static int closed_on_exec(int descriptor) {
    if (descriptor >= 0) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    return descriptor;
}

int il_pipe_open(int ends[static 2]) {
    if (pipe(ends) != 0) return -1;
    closed_on_exec(ends[0]);
    closed_on_exec(ends[1]);
    return 0;
}

int il_socket_open(void) { return closed_on_exec(socket(AF_UNIX, SOCK_STREAM, 0)); }

int il_socket_accept(int listener) { return closed_on_exec(accept(listener, NULL, NULL)); }

#else

#include <malloc.h>
#include <sys/auxv.h>
#include <sys/sendfile.h>

bool il_executable_path(char path[static PATH_MAX]) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the system passes a pointer as a number */
    const char *started = (const char *)getauxval(AT_EXECFN);
    return realpath("/proc/self/exe", path) || (started && realpath(started, path));
}

/* Without this, there is a system call for each page by which a thread's heap grows. */
void il_heap_favour_speed(void) {
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20); /* which no longer adjusts itself */
#endif
}

struct timespec il_stat_modified(const struct stat *facts) { return facts->st_mtim; }

struct timespec il_stat_changed(const struct stat *facts) { return facts->st_ctim; }

int il_folder_open(const char *path) { return open(path, O_PATH | O_CLOEXEC); }

int il_file_sync(int file) { return fsync(file); }

int il_file_exchange(const char *from, const char *to) {
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_EXCHANGE);
}

ssize_t il_file_send(int target, int source, size_t most) {
    return sendfile(target, source, NULL, most);
}

/* A lease is granted only on a file that nobody has open for writing. */
bool il_file_has_writer(const char *path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return false;
    fcntl(file, F_SETSIG, SIGURG); /* the usual signal for a broken lease would end the process */
    const bool is_refused = fcntl(file, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
    close(file);
    return is_refused;
}

int il_pipe_open(int ends[static 2]) { return pipe2(ends, O_CLOEXEC); }

int il_socket_open(void) { return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0); }

int il_socket_accept(int listener) { return accept4(listener, NULL, NULL, SOCK_CLOEXEC); }

#endif

static int reach(int socket, const char *folder, const char *name, bool binds) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    if ((size_t)snprintf(address.sun_path, room, "%s/%s", folder, name) >= room) {
        errno = ENAMETOOLONG;
        return -1;
    }
    const struct sockaddr *place = (const struct sockaddr *)&address;
    return binds ? bind(socket, place, sizeof address) : connect(socket, place, sizeof address);
}

static int reach_by_descriptor(int socket, const char *folder, const char *name, bool binds) {
    const int opened = il_folder_open(folder);
    if (opened < 0) return -1;
    char alias[sizeof "/proc/self/fd/2147483647"];
    (void)snprintf(alias, sizeof alias, "/proc/self/fd/%d", opened);
    const int result = reach(socket, alias, name, binds), reason = errno;
    close(opened);
    errno = reason;
    return result;
}

static int reach_by_link(int socket, const char *folder, const char *name, bool binds) {
    char own[] = "/tmp/interlace-XXXXXX", alias[sizeof own + sizeof "/to"], target[PATH_MAX];
    if (!realpath(folder, target) || !mkdtemp(own)) return -1;
    (void)snprintf(alias, sizeof alias, "%s/to", own);
    const int result = symlink(target, alias) == 0 ? reach(socket, alias, name, binds) : -1;
    const int reason = errno;
    unlink(alias);
    rmdir(own);
    errno = reason;
    return result;
}

int il_socket_reach(int socket, const char *folder, const char *name, bool binds) {
    const int result = reach(socket, folder, name, binds);
    if (result == 0 || errno != ENAMETOOLONG) return result;
    return access("/proc/self/fd", X_OK) == 0 ? reach_by_descriptor(socket, folder, name, binds)
                                              : reach_by_link(socket, folder, name, binds);
}
