/* The `interlace` executable. Installed with the Python package, it hands over to Python only the
 * commands that need it. Alone, it runs SQL-only projects. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/system.h"
#include "cli/main.h"

enum { EXIT_CANNOT_RUN = 126 };

/* What il_main changes, as it was at the start. */
static struct {
    char **arguments;
    int directory, output;
} start;

static char python_host[PATH_MAX + sizeof "-python"];

static void restart(void) {
    start.arguments[0] = python_host;
    dup2(start.output, STDOUT_FILENO);
    setenv("PYTHONUTF8", "1", 0); /* the library's paths are UTF-8 in every locale */
    if (fchdir(start.directory) == 0) execv(python_host, start.arguments);
    perror(python_host);
    _exit(EXIT_CANNOT_RUN);
}

static void restart_for_python(const char *operation, const char *request, const il_host_data *data,
                               il_buf *reply) {
    (void)operation, (void)request, (void)data, (void)reply;
    restart();
}

int main(int argc, char **argv) {
    char self[PATH_MAX] = "";
    if (il_executable_path(self))
        (void)snprintf(python_host, sizeof python_host, "%s-python", self);
    if (access(python_host, F_OK) != 0) return il_main(argc, argv, NULL, NULL);
    start.arguments = argv;
    start.directory = il_folder_open(".");
    start.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return il_main(argc, argv, restart_for_python, restart);
}
