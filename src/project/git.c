#include "project/git.h"

#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"

const char *il_git_commit(il_arena *arena, const il_config *config) {
    static const char label[] = "# branch.oid ";
    const char *const start[] = {"git",
                                 "-C",
                                 config->root,
                                 "--no-optional-locks",
                                 "--literal-pathspecs",
                                 "status",
                                 "--porcelain=v2",
                                 "--branch",
                                 "--no-ahead-behind",
                                 "--",
                                 IL_CONFIG_FILE};
    const il_strings folders[] = {config->model_paths, config->macro_paths};
    il_strings arguments = {0};
    for (size_t i = 0; i < IL_COUNT(start); i++) IL_PUSH(arena, arguments, start[i]);
    for (size_t i = 0; i < IL_COUNT(folders); i++)
        for (size_t j = 0; j < folders[i].count; j++)
            if (*folders[i].items[j] != '/') IL_PUSH(arena, arguments, folders[i].items[j]);
    IL_PUSH(arena, arguments, NULL);
    const char *output = "";
    il_error ignored = {0};
    il_process_run(arena, arguments.items, &output, &ignored);
    il_error_clear(&ignored);
    const il_strings lines = il_split(arena, output, "\n");
    const char *commit = NULL;
    bool is_dirty = false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (il_starts_with(line, label) && line[strlen(label)] != '(')
            commit = line + strlen(label);
        is_dirty |= strchr("12u?", *line) && line[1] == ' ' && !strstr(line, "__pycache__");
    }
    return commit && is_dirty ? il_format(arena, "%s-dirty", commit) : commit;
}

il_status il_git_export(il_arena *arena, const char *root, const char *revision, const char *folder,
                        const char **commit, il_error *err) {
    const char *output = NULL;
    IL_TRY(il_process_run(arena,
                          (const char *const[]){"git", "-C", root, "rev-parse", "--git-dir", NULL},
                          &output, err));
    if (il_process_run(arena,
                       (const char *const[]){"git", "-C", root, "-c",
                                             "core.warnAmbiguousRefs=false", "rev-parse",
                                             "--verify", "--quiet", "--end-of-options",
                                             il_format(arena, "%s^{commit}", revision), NULL},
                       commit, err) != IL_OK) {
        il_error_set(err, IL_ENOTFOUND, (il_location){0}, "git knows no revision \"%s\"", revision);
        return il_hint(err, "a clone for CI may have one branch only: fetch the base, and name it "
                            "as origin/BRANCH");
    }
    const char *place = il_path_resolve(arena, root, folder),
               *archive = il_path_join(arena, place, ".archive");
    IL_TRY(il_make_directories(place, err));
    IL_TRY(il_process_run(arena,
                          (const char *const[]){"git", "-C", root, "archive", "--format=tar", "-o",
                                                archive, *commit, NULL},
                          &output, err));
    return il_process_run(arena, (const char *const[]){"tar", "-xf", archive, "-C", place, NULL},
                          &output, err);
}
