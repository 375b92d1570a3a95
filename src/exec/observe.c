#include "exec/observe.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/hash.h"
#include "exec/flush.h"

/* A small file counts by its bytes, so that a fresh checkout is no change. */
enum { LARGEST_FILE_READ = 256 * 1024, DEEPEST_FOLDER = 32 };

static void observe_file(il_hash *hash, const char *path, const struct stat *facts,
                         bool by_content) {
    il_hash_field(hash, path);
    il_hash_number(hash, facts->st_size);
    il_arena *arena = il_arena_new();
    il_error unread = {0};
    char *bytes = NULL;
    size_t length = 0;
    if (by_content &&
        il_file_read(arena, path, LARGEST_FILE_READ, &bytes, &length, &unread) == IL_OK) {
        il_hash_bytes(hash, bytes, length);
    } else {
        const int64_t times[] = {facts->st_mtim.tv_sec, facts->st_mtim.tv_nsec,
                                 facts->st_ctim.tv_sec, facts->st_ctim.tv_nsec};
        for (size_t i = 0; i < IL_COUNT(times); i++) il_hash_number(hash, times[i]);
    }
    il_error_clear(&unread);
    il_arena_free(arena);
}

static il_strings expand(il_arena *arena, const char *pattern) {
    il_strings paths = {0};
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT | GLOB_TILDE | GLOB_PERIOD, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *slash = strrchr(found.gl_pathv[i], '/');
            const char *name = slash ? slash + 1 : found.gl_pathv[i];
            if (!il_equal(name, ".") && !il_equal(name, "..") && !strstr(found.gl_pathv[i], "/./"))
                IL_PUSH(arena, paths, il_strdup(arena, found.gl_pathv[i]));
        }
    globfree(&found);
    il_strings_sort(paths);
    return paths;
}

/* glob(3) has no `**`, so each depth is a pattern of its own, until no folder lies that deep. */
static void observe_pattern(il_hash *hash, il_arena *arena, const char *pattern) {
    const char *any_depth = strstr(pattern, "**");
    const char *folders =
        any_depth ? il_strndup(arena, pattern, (size_t)(any_depth - pattern)) : "";
    const char *rest = any_depth ? any_depth + 2 + (any_depth[2] == '/') : pattern;
    for (int depth = 0; depth < DEEPEST_FOLDER; depth++) {
        const il_strings paths =
            expand(arena, il_format(arena, "%s%s", folders, *rest ? rest : "*"));
        struct stat facts;
        for (size_t i = 0; i < paths.count; i++)
            if (stat(paths.items[i], &facts) == 0 && S_ISREG(facts.st_mode))
                observe_file(hash, paths.items[i], &facts, false);
        folders = il_format(arena, "%s[!.]*/", folders);
        if (!any_depth || !expand(arena, folders).count) return;
    }
}

const char *il_observe_sources(il_arena *arena, const il_model *model,
                               const il_map *stream_versions) {
    if (!model->files.count && !model->streams.count) return "";
    il_arena *scratch = il_arena_new();
    il_hash hash = il_hash_new();
    for (size_t i = 0; i < model->files.count; i++) {
        const char *path = model->files.items[i];
        struct stat facts;
        if (stat(path, &facts) != 0)
            observe_pattern(&hash, scratch, path);
        else if (S_ISDIR(facts.st_mode))
            observe_pattern(&hash, scratch, il_path_join(scratch, path, "**"));
        else
            observe_file(&hash, path, &facts, true);
    }
    for (size_t i = 0; i < model->streams.count; i++)
        il_hash_field(&hash, il_map_get(stream_versions, model->streams.items[i]));
    il_arena_free(scratch);
    return il_hash_finish(&hash, arena);
}

il_status il_observe_streams(il_arena *arena, const il_project *project, bool flushed,
                             il_map *versions, il_error *err) {
    *versions = il_map_new(arena);
    if (!project->streams.count) return IL_OK;
    const il_streams streams = il_stream_tables(arena, project);
    il_stream_log *log = NULL;
    il_status status = il_stream_log_open(project->config->stream_path, IL_READ_ONLY, &log, err);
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
