#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/system.h"
#include "base/text.h"
#include "base/utf8.h"

char *il_path_join(il_arena *arena, const char *directory, const char *path) {
    if (*path == '/' || !*directory || il_equal(directory, ".")) return il_strdup(arena, path);
    return il_format(arena, "%s%s%s", directory, il_ends_with(directory, "/") ? "" : "/", path);
}

char *il_path_directory(il_arena *arena, const char *path) {
    return il_strdup(arena, dirname(il_strdup(arena, path)));
}

const char *il_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *link_target(il_arena *arena, const char *path) {
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? il_strndup(arena, target, (size_t)length) : NULL;
}

/* `links` is how many more may be followed to something that does not exist yet. */
static char *resolve(il_arena *arena, const char *path, int links) {
    char *real = realpath(path, NULL), *resolved = il_strdup(arena, real);
    free(real);
    if (resolved) return resolved;
    const char *above = il_path_directory(arena, path), *name = basename(il_strdup(arena, path));
    if (il_equal(above, path) || strlen(path) >= PATH_MAX) return il_strdup(arena, path);
    char *parent = resolve(arena, above, links);
    const char *link = links ? link_target(arena, path) : NULL;
    if (link) return resolve(arena, il_path_join(arena, parent, link), links - 1);
    if (il_equal(name, "..")) return il_path_directory(arena, parent);
    return il_equal(name, ".") ? parent : il_path_join(arena, parent, name);
}

char *il_path_resolve(il_arena *arena, const char *root, const char *path) {
    return resolve(arena, il_path_join(arena, root, path), 4);
}

bool il_path_exists(const char *root, const char *path) {
    il_arena *arena = il_arena_new();
    const bool exists = access(il_path_join(arena, root, path), F_OK) == 0 || errno == EACCES;
    il_arena_free(arena);
    return exists;
}

int64_t il_path_modified_at(const char *root, const char *path) {
    il_arena *arena = il_arena_new();
    struct stat facts;
    const bool exists = path && stat(il_path_join(arena, root, path), &facts) == 0;
    il_arena_free(arena);
    if (!exists) return 0;
    const struct timespec modified = il_stat_modified(&facts);
    return (modified.tv_sec * IL_SECOND) + (modified.tv_nsec / 1000);
}

il_status il_fail_errno(il_error *err, const char *verb, const char *path) {
    return il_fail(err, IL_EIO, "cannot %s \"%s\": %s", verb, path, strerror(errno));
}

static il_status read_open_file(il_arena *arena, int file, const char *path, size_t limit,
                                char **bytes, size_t *length, il_error *err) {
    struct stat facts;
    if (fstat(file, &facts) != 0) return il_fail_errno(err, "read", path);
    if (!S_ISREG(facts.st_mode)) return il_fail(err, IL_EIO, "\"%s\" is not a regular file", path);
    size_t size = (size_t)facts.st_size;
    if (size > limit)
        return il_fail_at(err, IL_EDEFINITION, ((il_location){.file = path}),
                          "\"%s\" is larger than the limit of %zu MiB", path, limit >> 20);
    *bytes = il_alloc(arena, size + 1);
    for (*length = 0; *length < size;) {
        ssize_t got = read(file, *bytes + *length, size - *length);
        if (got < 0 && errno != EINTR) return il_fail_errno(err, "read", path);
        if (got == 0) break;
        if (got > 0) *length += (size_t)got;
    }
    return IL_OK;
}

il_status il_file_read(il_arena *arena, const char *root, const char *path, size_t limit,
                       char **bytes, size_t *length, il_error *err) {
    int file = open(il_path_join(arena, root, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return il_fail_errno(err, "read", path);
    il_status status = read_open_file(arena, file, path, limit, bytes, length, err);
    close(file);
    return status;
}

/* Nothing in it is to be changed or refused, as in most files. */
static bool is_plain_ascii(const char *text, size_t length) {
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        bits |= word;
    }
    for (; at < length; at++) bits |= (uint8_t)text[at];
    return !(bits & 0x8080808080808080U) && strcspn(text, "\r") == length;
}

il_status il_file_read_text(il_arena *arena, const char *root, const char *path, size_t limit,
                            char **text, size_t *length, il_error *err) {
    IL_TRY(il_file_read(arena, root, path, limit, text, length, err));
    char *out = *text;
    const char *in = *text, *end = *text + *length;
    if (is_plain_ascii(*text, *length)) return IL_OK;
    if (il_starts_with(in, "\xEF\xBB\xBF")) in += 3;
    for (int line = 1; in < end;) {
        uint32_t code = (uint8_t)*in;
        size_t size = code < 0x80 ? 1 : il_utf8_decode(in, &code);
        if (!size || !code) {
            il_error_set(err, IL_EDEFINITION, (il_location){path, line, 0},
                         "\"%s\" is not UTF-8 text", path);
            il_hint(err, "save it as UTF-8");
            return IL_EDEFINITION;
        }
        if (code == '\r' && in[1] == '\n') in++;
        line += *in == '\n';
        while (size--) *out++ = *in++;
    }
    *out = '\0';
    *length = (size_t)(out - *text);
    return IL_OK;
}

static bool is_directory(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

il_status il_make_directories(const char *path, il_error *err) {
    if (is_directory(path)) return IL_OK;
    il_arena *arena = il_arena_new();
    const char *parent = il_path_directory(arena, path);
    il_status status = il_equal(parent, path) ? IL_OK : il_make_directories(parent, err);
    if (status == IL_OK && mkdir(path, 0777) != 0 && !(errno == EEXIST && is_directory(path)))
        status = il_fail_errno(err, "create the folder", path);
    il_arena_free(arena);
    return status;
}

enum { OPEN_FOLDERS = 16 };

static il_status sync_path(const char *path, il_error *err) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return il_fail_errno(err, "open", path);
    il_status status = il_file_sync(file) == 0 ? IL_OK : il_fail_errno(err, "write", path);
    close(file);
    return status;
}

il_status il_file_move_into_place(const char *from, const char *to, il_error *err) {
    IL_TRY(sync_path(from, err));
    if (rename(from, to) != 0) return il_fail_errno(err, "write", to);
    il_arena *arena = il_arena_new();
    il_status status = sync_path(il_path_directory(arena, to), err);
    il_arena_free(arena);
    return status;
}

static int sync_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    const int file = open(path, O_RDONLY | O_CLOEXEC), failed = file < 0 || il_file_sync(file) != 0;
    if (file >= 0) close(file);
    return failed;
}

il_status il_folder_move_into_place(const char *from, const char *to, il_error *err) {
    if (nftw(from, sync_entry, OPEN_FOLDERS, FTW_PHYS) != 0)
        return il_fail_errno(err, "write", from);
    if (il_file_exchange(from, to) != 0 && (errno != ENOENT || rename(from, to) != 0)) {
        il_fail_errno(err, "replace the folder", to);
        return il_hint(err,
                       "its file system must be able to exchange two names, as local ones can");
    }
    il_arena *arena = il_arena_new();
    const il_status status = sync_path(il_path_directory(arena, to), err);
    il_arena_free(arena);
    return status;
}

static il_status send_all(int source, int target, const char *to, const il_cancel *cancel,
                          il_error *err) {
    enum { BYTES_AT_ONCE = 64 << 20 };
    for (ssize_t sent = 1; sent;) {
        IL_TRY(il_cancel_check(cancel, err));
        sent = il_file_send(target, source, BYTES_AT_ONCE);
        if (sent < 0 && errno != EINTR) return il_fail_errno(err, "write", to);
    }
    return IL_OK;
}

il_status il_file_copy(const char *from, const char *to, const il_cancel *cancel, il_error *err) {
    struct stat facts;
    if (stat(from, &facts) != 0) return il_fail_errno(err, "read", from);
    const int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) return il_fail_errno(err, "read", from);
    const int target = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, facts.st_mode & 0777);
    const il_status status =
        target < 0 ? il_fail_errno(err, "write", to) : send_all(source, target, to, cancel, err);
    if (target >= 0) close(target);
    close(source);
    return status;
}

static bool write_whole(const char *path, const char *bytes, size_t length) {
    FILE *file = fopen(path, "wbe");
    if (!file) return false;
    bool written = fwrite(bytes, 1, length, file) == length;
    return fclose(file) == 0 && written;
}

il_status il_file_write(const char *path, const char *bytes, size_t length, il_error *err) {
    il_arena *arena = il_arena_new();
    const char *aside = il_format(arena, "%s.%s.tmp", path, il_random_token(arena));
    il_status status = il_make_directories(il_path_directory(arena, path), err);
    if (status == IL_OK && !write_whole(aside, bytes, length))
        status = il_fail_errno(err, "write", path);
    if (status == IL_OK) status = il_file_move_into_place(aside, path, err);
    if (status != IL_OK) unlink(aside);
    il_arena_free(arena);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

void il_remove_tree(const char *path) {
    (void)nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

il_status il_make_private_folder(il_arena *arena, const char **path, il_error *err) {
    const char *home = getenv("TMPDIR");
    char *made = il_path_join(arena, home && *home ? home : "/tmp", "interlace-XXXXXX");
    if (!mkdtemp(made)) return il_fail_errno(err, "make", made);
    *path = il_path_resolve(arena, IL_HERE, made);
    return IL_OK;
}
