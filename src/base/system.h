/* What Linux and macOS do in different ways. No other file asks which system it is on, and this one
 * needs nothing but the C library. Functions fail as system calls do, with errno set. Descriptors
 * are closed on exec. */
#ifndef IL_BASE_SYSTEM_H
#define IL_BASE_SYSTEM_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <time.h>

#ifdef __APPLE__
#define IL_LIBRARY_SUFFIX ".dylib"
#define IL_UTF8_LOCALE "UTF-8"
#else
#define IL_LIBRARY_SUFFIX ".so"
#define IL_UTF8_LOCALE "C.UTF-8"
#endif

/* The running program's file, without links. */
bool il_executable_path(char path[static PATH_MAX]);

/* For a process that ends soon: its heap grows in large steps, and keeps what is freed. */
void il_heap_favour_speed(void);

struct timespec il_stat_modified(const struct stat *facts);
struct timespec il_stat_changed(const struct stat *facts);

/* For fchdir, so the folder need not be readable. */
int il_folder_open(const char *path);
/* Returns once the bytes have left the disk's cache too. */
int il_file_sync(int file);
/* Swaps two names in one step. */
int il_file_exchange(const char *from, const char *to);
/* Copies up to `most` bytes, and returns how many; 0 at the end. */
ssize_t il_file_send(int target, int source, size_t most);
/* Whether a program has it open for writing. Only local files and this user's programs are sure to
 * be seen. It may open and close the file, which drops the process's record locks on it. */
bool il_file_has_writer(const char *path);

int il_pipe_open(int ends[static 2]);
int il_socket_open(void); /* a Unix stream socket */
int il_socket_accept(int listener);
/* Binds or connects to `name` below `folder`, whose path may be too long for a socket's address. */
int il_socket_reach(int socket, const char *folder, const char *name, bool binds);

#endif
