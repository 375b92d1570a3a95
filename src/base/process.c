#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "base/system.h"
#include "base/text.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc declares it */

static int spawn(const char *const *arguments, int output, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    const int refusal =
        posix_spawnp(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return refusal;
}

static const char *read_all(il_arena *arena, int file) {
    il_buf text = il_buf_new(arena);
    char chunk[4096];
    for (ssize_t count = 0;
         (count = read(file, chunk, sizeof chunk)) > 0 || (count < 0 && errno == EINTR);)
        if (count > 0) il_buf_add(&text, chunk, (size_t)count);
    if (text.length && text.text[text.length - 1] == '\n') text.text[text.length - 1] = '\0';
    return text.text;
}

il_status il_process_run(il_arena *arena, const char *const *arguments, const char **output,
                         il_error *err) {
    int ends[2];
    pid_t child = 0;
    if (il_pipe_open(ends) != 0) return il_fail_errno(err, "run", arguments[0]);
    const int refusal = spawn(arguments, ends[1], &child);
    close(ends[1]);
    *output = read_all(arena, ends[0]);
    close(ends[0]);
    if (refusal) {
        errno = refusal;
        return il_fail_errno(err, "run", arguments[0]);
    }
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) continue;
    if (WIFEXITED(ending) && !WEXITSTATUS(ending)) return IL_OK;
    return il_fail(err, IL_EIO, "%s: %s", arguments[0], **output ? *output : "it failed");
}
