#include "cli/root.h"

#include <limits.h>
#include <unistd.h>

#include "base/files.h"

static bool holds_project(il_arena *arena, const char *directory) {
    return il_path_exists(il_path_join(arena, directory, "interlace.yaml")) ||
           il_path_exists(il_path_join(arena, directory, "models/"));
}

static il_status enter_named(il_arena *arena, const char *path, il_error *err) {
    if (chdir(path) != 0) {
        il_fail_errno(err, "open the project folder", path);
        return il_hint(err, "--path takes the folder that holds interlace.yaml or models/");
    }
    if (holds_project(arena, ".")) return IL_OK;
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "\"%s\" is not an Interlace project: it has no interlace.yaml and no models/",
                 path);
    return il_hint(err, "`interlace init` starts a new one");
}

il_status il_enter_project(il_cli *cli, il_error *err) {
    const char *path = il_get_string(cli->flags, "path");
    if (path) return enter_named(cli->arena, path, err);
    if (holds_project(cli->arena, ".")) return IL_OK;

    char start[PATH_MAX];
    if (!getcwd(start, sizeof start)) return il_fail_errno(err, "find the working folder", ".");
    for (const char *directory = start; !il_equal(directory, "/");) {
        directory = il_path_directory(cli->arena, directory);
        if (!holds_project(cli->arena, directory)) continue;
        il_print(cli->log, IL_DIM, "Using the project in %s", directory);
        il_print(cli->log, IL_PLAIN, "\n");
        il_output_flush(cli->log);
        return enter_named(cli->arena, directory, err);
    }
    il_error_set(err, IL_ENOTFOUND, (il_location){0},
                 "no Interlace project here: neither \"%s\" nor a folder above it has "
                 "interlace.yaml or models/",
                 start);
    return il_hint(err, "name one with --path, or start one with `interlace init`");
}
