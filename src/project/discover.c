#include "project/discover.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "project/loading.h"

typedef struct search {
    il_problems *problems;
    const il_config *config;
    const char *const *extensions;
    size_t root_length, folders;
    il_found_files files;
} search;

typedef struct ancestor {
    const char *path;
    struct stat facts;
    const struct ancestor *parent;
} ancestor;

static int is_visible(const struct dirent *entry) {
    return !strchr(".#~", entry->d_name[0]) && !il_ends_with(entry->d_name, "~") &&
           !il_equal(entry->d_name, "__pycache__");
}

static int by_bytes(const struct dirent **left, const struct dirent **right) {
    return strcmp((*left)->d_name, (*right)->d_name);
}

static const char *reach(const search *state, const char *path) {
    return il_path_join(state->problems->arena, state->config->root, path);
}

static bool is_folder(const search *state, const struct dirent *entry, const char *path) {
    struct stat facts;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) return entry->d_type == DT_DIR;
    return stat(reach(state, path), &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* Links can multiply folders without end, so they are limited too. */
static bool is_past_limit(const search *state) {
    return state->files.count > IL_MAX_MODELS || state->folders > IL_MAX_MODELS;
}

static void add_file(search *state, const char *path) {
    const char *dot = strrchr(path, '.');
    for (const char *const *wanted = state->extensions; dot && *wanted; wanted++)
        if (il_equal_nocase(dot + 1, *wanted))
            IL_PUSH(state->problems->arena, state->files,
                    {path, path + state->root_length, dot + 1});
}

static bool loops(search *state, const ancestor *folder) {
    for (const ancestor *above = folder->parent; above; above = above->parent) {
        if (above->facts.st_dev != folder->facts.st_dev ||
            above->facts.st_ino != folder->facts.st_ino)
            continue;
        il_problem_warn(state->problems, (il_location){0}, "remove the link",
                        "\"%s\" leads back to \"%s\", and is not followed", folder->path,
                        above->path);
        return true;
    }
    return false;
}

static void search_folder(search *state, const char *path, const ancestor *parent) {
    ancestor folder = {.path = path, .parent = parent};
    struct dirent **entries = NULL;
    state->folders++;
    if (stat(reach(state, path), &folder.facts) == 0 && loops(state, &folder)) return;
    const int count = scandir(reach(state, path), &entries, is_visible, by_bytes);
    if (count < 0) {
        il_error err = {0};
        il_fail_errno(&err, "read the folder", path);
        il_problem_take(state->problems, (il_location){0}, &err);
    }
    for (int i = 0; i < count && !is_past_limit(state); i++) {
        const char *child = il_path_join(state->problems->arena, path, entries[i]->d_name);
        if (!is_folder(state, entries[i], child))
            add_file(state, child);
        else if (!il_strings_have(state->config->model_paths, child) &&
                 !il_strings_have(state->config->macro_paths, child))
            search_folder(state, child, &folder);
    }
    for (int i = 0; i < count; i++) free(entries[i]);
    free((void *)entries);
}

static void add_unsaved(search *state, const char *folder) {
    il_arena *arena = state->problems->arena;
    const il_strings paths = il_map_keys(arena, state->config->drafts);
    for (size_t i = 0; i < paths.count; i++)
        if (il_starts_with(paths.items[i], il_path_join(arena, folder, "")) &&
            !strstr(paths.items[i] + state->root_length - 1, "/.") &&
            !il_ends_with(paths.items[i], ".py") && !il_ends_with(paths.items[i], ".csv") &&
            !il_path_exists(state->config->root, paths.items[i]))
            add_file(state, paths.items[i]);
}

il_found_files il_discover(il_problems *problems, const il_config *config, il_strings folders,
                           const char *const *extensions) {
    search state = {problems, config, extensions};
    for (size_t i = 0; i < folders.count && !is_past_limit(&state); i++) {
        const char *folder = folders.items[i];
        state.root_length = strlen(il_path_join(problems->arena, folder, ""));
        if (il_path_exists(config->root, folder)) search_folder(&state, folder, NULL);
        if (config->drafts) add_unsaved(&state, folder);
    }
    if (!is_past_limit(&state)) return state.files;
    il_problem(problems, (il_location){0}, "\"%s\" holds more than the limit of %s",
               il_join(problems->arena, folders, "\", \""),
               il_counted(problems->arena, IL_MAX_MODELS,
                          state.folders > IL_MAX_MODELS ? "folder" : "model"));
    return (il_found_files){0};
}
