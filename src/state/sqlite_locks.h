/* Opens SQLite files whose locks outlast a Python model that reads or copies them. Without its
 * locks, a connection goes on committing to a WAL that another process has deleted. */
#ifndef IL_STATE_SQLITE_LOCKS_H
#define IL_STATE_SQLITE_LOCKS_H

#include <sqlite3.h>

/* Before any file is opened. It replaces system calls for all of SQLite in the process, so it is
 * for the processes that run Python models, which are our own. */
void il_sqlite_guard_locks(void);

/* As sqlite3_open_v2. The file is created if it is missing, and is for one thread at a time. */
int il_sqlite_open(const char *path, sqlite3 **database);

#endif
