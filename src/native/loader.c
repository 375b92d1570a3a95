/* il_main for the executable in a wheel that carries its libraries. An executable cannot name their
 * folder, which depends on Python's version, and auditwheel would put a Python script in front of
 * one that needs them. So this one needs only the C library, and loads the command itself. */
#include <dlfcn.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "cli/main.h"

#define COMMAND "interlace/libinterlace-command.so"

/* False unless there is exactly one: of several Pythons, only the script knows its own. */
static bool find_command(char found[static PATH_MAX]) {
    char self[PATH_MAX], pattern[2 * PATH_MAX];
    if (!il_executable_path(self)) return false;
    char *end = pattern;
    for (const char *at = dirname(self); *at; *end++ = *at++)
        if (strchr("*?[\\", *at)) *end++ = '\\';
    (void)snprintf(end, sizeof pattern - (size_t)(end - pattern), "%s",
                   "/../lib*/python*/*-packages/" COMMAND);
    glob_t matches = {0};
    bool is_alone = glob(pattern, 0, NULL, &matches) == 0 && realpath(matches.gl_pathv[0], found);
    for (size_t i = 1; is_alone && i < matches.gl_pathc; i++) {
        char other[PATH_MAX];
        is_alone = realpath(matches.gl_pathv[i], other) && strcmp(other, found) == 0;
    }
    globfree(&matches);
    return is_alone;
}

int il_main(int argc, char **argv, il_python *python, void (*restart)(void)) {
    char path[PATH_MAX];
    void *command = find_command(path) ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    int (*run)(int, char **, il_python *, void (*)(void)) =
        command ? dlsym(command, "il_main") : NULL;
    if (run) return run(argc, argv, python, restart);
    if (restart) restart();
    (void)fputs("error: this interlace is not where its wheel installed it\n"
                "  hint: make a symbolic link to it, instead of a copy\n",
                stderr);
    return EXIT_FAILURE;
}
