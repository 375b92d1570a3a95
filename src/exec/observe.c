#include "exec/observe.h"

#include <dirent.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/system.h"
#include "exec/flush.h"

/* A small file counts by its bytes, so that a fresh checkout is no change. */
enum { LARGEST_FILE_READ = 256 * 1024 };

typedef struct observer {
    const char *root;
    il_hash hash;
    il_value *listing; /* if set, each file gets a digest of its own here */
} observer;

static void hash_file(il_hash *hash, const char *root, const char *path, const struct stat *facts,
                      bool by_content) {
    il_hash_field(hash, path);
    il_hash_number(hash, facts->st_size);
    il_arena *arena = il_arena_new();
    il_error unread = {0};
    char *bytes = NULL;
    size_t length = 0;
    if (by_content &&
        il_file_read(arena, root, path, LARGEST_FILE_READ, &bytes, &length, &unread) == IL_OK) {
        il_hash_bytes(hash, bytes, length);
    } else {
        const struct timespec modified = il_stat_modified(facts), changed = il_stat_changed(facts);
        const int64_t times[] = {modified.tv_sec, modified.tv_nsec, changed.tv_sec,
                                 changed.tv_nsec};
        for (size_t i = 0; i < IL_COUNT(times); i++) il_hash_number(hash, times[i]);
    }
    il_error_clear(&unread);
    il_arena_free(arena);
}

static void observe_file(observer *self, const char *path, const struct stat *facts,
                         bool by_content) {
    hash_file(&self->hash, self->root, path, facts, by_content);
    if (!self->listing) return;
    il_put_string(self->listing, path, il_hash_finish(&self->hash, self->listing->arena));
    self->hash = il_hash_new();
}

/* The names in a folder that match, in order. `folder` is empty or ends in a slash. */
static il_strings list_folder(il_arena *arena, const char *folder, const char *pattern) {
    il_strings names = {0};
    DIR *listing = opendir(*folder ? folder : ".");
    if (!listing) return names;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        if (!il_equal(entry->d_name, ".") && !il_equal(entry->d_name, "..") &&
            fnmatch(pattern, entry->d_name, 0) == 0)
            IL_PUSH(arena, names, il_strdup(arena, entry->d_name));
    closedir(listing);
    il_strings_sort(names);
    return names;
}

/* Matches as DuckDB does, where glob(3) does not: hidden names count, and a whole `**` is any depth
 * of folders that are not links. Returns the number of files. */
static size_t observe_matches(observer *self, il_arena *arena, const char *folder,
                              const char *pattern) {
    const size_t length = strcspn(pattern, "/");
    const char *part = il_strndup(arena, pattern, length);
    const char *rest = pattern[length] ? pattern + length + 1 : NULL;
    if (rest && !strpbrk(part, "*?["))
        return observe_matches(self, arena, il_format(arena, "%s%s/", folder, part), rest);
    const bool any_depth = il_equal(part, "**");
    size_t found = any_depth ? observe_matches(self, arena, folder, rest ? rest : "*") : 0;
    const il_strings names = list_folder(arena, il_path_join(arena, self->root, folder), part);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = il_format(arena, "%s%s", folder, names.items[i]);
        struct stat facts;
        if ((any_depth ? lstat : stat)(il_path_join(arena, self->root, path), &facts) != 0)
            continue;
        if (S_ISDIR(facts.st_mode) && (any_depth || rest)) {
            found += observe_matches(self, arena, il_format(arena, "%s/", path),
                                     any_depth ? pattern : rest);
        } else if (S_ISREG(facts.st_mode) && !any_depth && !rest) {
            observe_file(self, path, &facts, false);
            found++;
        }
    }
    return found;
}

/* False if there is nothing to observe. The engine may still find it, by `file_search_path`. */
static bool observe_path(observer *self, il_arena *arena, const char *path) {
    const char *home = il_starts_with(path, "~/") ? getenv("HOME") : NULL;
    if (home) path = il_path_join(arena, home, path + 2);
    struct stat facts;
    if (stat(il_path_join(arena, self->root, path), &facts) != 0)
        return observe_matches(self, arena, "", path) > 0;
    if (S_ISDIR(facts.st_mode))
        return observe_matches(self, arena, il_format(arena, "%s/", path), "**") > 0;
    if (S_ISREG(facts.st_mode)) observe_file(self, path, &facts, true);
    return S_ISREG(facts.st_mode);
}

const char *il_source_key(il_arena *arena, const il_model *source) {
    return il_format(arena, "source %s", source->name);
}

il_sources il_observe_sources(il_arena *arena, const char *root, const il_model *model,
                              const il_map *stream_versions) {
    if (!model->files.count && !model->streams.count && !model->changed_by) return (il_sources){0};
    il_arena *scratch = il_arena_new();
    observer all = {root, il_hash_new()};
    bool all_seen = true;
    for (size_t i = 0; i < model->files.count; i++)
        all_seen &= observe_path(&all, scratch, model->files.items[i]);
    for (size_t i = 0; i < model->streams.count; i++)
        il_hash_field(&all.hash, il_map_get(stream_versions, model->streams.items[i]));
    if (model->changed_by) {
        const char *version = il_map_get(stream_versions, il_source_key(scratch, model));
        il_hash_field(&all.hash, version);
        /* It was looked at before the run, which may itself deliver to it. */
        all_seen &= version && !model->deliveries.count;
    }
    il_arena_free(scratch);
    return (il_sources){il_hash_finish(&all.hash, arena), .unseen = !all_seen};
}

il_value *il_observe_files(il_arena *arena, const char *root, const char *pattern) {
    il_arena *scratch = il_arena_new();
    observer each = {root, il_hash_new(), il_object(arena)};
    observe_path(&each, scratch, pattern);
    il_arena_free(scratch);
    return each.listing;
}

il_status il_observe_streams(il_arena *arena, const il_project *project, bool flushed,
                             il_map *versions, il_error *err) {
    *versions = il_map_new(arena);
    if (!project->streams.count) return IL_OK;
    const il_streams streams = il_stream_tables(arena, project);
    il_stream_log *log = NULL;
    il_status status = il_stream_log_open(project->config, IL_READ_ONLY, &log, err);
    for (size_t i = 0; status == IL_OK && i < streams.count; i++) {
        il_stream_progress progress = {0};
        status = il_stream_log_progress(log, streams.items[i].name, &progress, err);
        il_map_put(
            versions, streams.items[i].name,
            il_format(arena, "%" PRId64, flushed ? progress.flushed.stamp : progress.head.stamp));
    }
    il_stream_log_close(log);
    return status;
}
