/* The command line's entry point, for the Python host and the native executable. */
#ifndef IL_CLI_MAIN_H
#define IL_CLI_MAIN_H

#include "base/host.h"

/* Returns the exit status. It takes over the process: its working directory, descriptor 1, and the
 * handling of SIGINT, SIGTERM and SIGPIPE. argv[0] is the program's name. `restart`, unless it is
 * NULL, starts the command again under Python and does not return. */
IL_EXPORT int il_main(int argc, char **argv, il_python *python, void (*restart)(void));

#endif
