#include "cli/root.h"

#include <limits.h>
#include <unistd.h>

#include "base/files.h"

/* The command owns its process, so users' SQL and Python get the root as their working directory.
 */
static il_status enter(il_cli *cli, const char *path, il_error *err) {
    if (il_require_project(path, err) == IL_ENOTFOUND) return IL_ENOTFOUND;
    if (chdir(path) == 0) return il_workspace_open(NULL, cli->python, &cli->workspace, err);
    il_fail_errno(err, "open the project folder", path);
    return il_hint(err, "--path takes the folder that holds interlace.yaml or models/");
}

il_status il_enter_project(il_cli *cli, il_error *err) {
    const char *path = il_get_string(cli->flags, "path");
    if (path) return enter(cli, path, err);
    if (il_is_project(IL_HERE)) return il_workspace_open(NULL, cli->python, &cli->workspace, err);

    char start[PATH_MAX];
    if (!getcwd(start, sizeof start)) return il_fail_errno(err, "find the working folder", ".");
    for (const char *directory = start; !il_equal(directory, "/");) {
        directory = il_path_directory(cli->arena, directory);
        if (!il_is_project(directory)) continue;
        il_print(cli->log, IL_DIM, "Using the project in %s", directory);
        il_print(cli->log, IL_PLAIN, "\n");
        il_output_flush(cli->log);
        return enter(cli, directory, err);
    }
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "no Interlace project here: neither \"%s\" nor a folder above it has "
                 "interlace.yaml or models/",
                 start);
    return il_hint(err, "name one with --path, or start one with `interlace init`");
}
