/* File locks that a project's Python code cannot drop or carry off.
 *
 * A process loses its record locks on a file when it closes any descriptor of that file, as a model
 * that copies the file does. These locks belong to an open file description instead. They conflict
 * with record locks, even this process's own. A forked child closes its copies, so they still die
 * with the process. All functions are safe across threads. */
#ifndef IL_BASE_FILE_LOCK_H
#define IL_BASE_FILE_LOCK_H

#include <fcntl.h>
#include <stdbool.h>

typedef struct il_file_lock il_file_lock;

/* Locks nothing yet. Those who open one file for the same `owner` share its locks, until the last
 * has closed it. `flags` are those of open(); NULL is a failure, with errno set. */
il_file_lock *il_file_lock_open(const char *path, int flags, const void *owner);
void il_file_lock_close(il_file_lock *lock); /* takes NULL */
bool il_file_lock_is_open(const char *path, const void *owner);

/* As fcntl with F_SETLK, F_SETLKW or F_GETLK, on the description's locks. */
int il_file_lock_control(il_file_lock *lock, int command, struct flock *range);

/* Each `type` below is F_RDLCK or F_WRLCK. */

/* Takes a record lock on the whole file, and pins it. False, with errno set, if it is held. */
bool il_file_lock_take(il_file_lock *lock, short type);
/* Makes the end of this process's record lock on the whole file into a lock that lasts. */
bool il_file_lock_pin(il_file_lock *lock, short type);
void il_file_lock_unpin(il_file_lock *lock);
/* The PID of a process, this one included, whose lock is in the way of `type`; or 0. */
int il_file_lock_holder(il_file_lock *lock, short type);

#endif
