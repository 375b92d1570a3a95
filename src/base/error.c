#include "base/error.h"

#include <assert.h>

static const char *const status_names[] = {
    [IL_OK] = "ok",
    [IL_EUSAGE] = "usage",
    [IL_EDEFINITION] = "definition",
    [IL_ENOTFOUND] = "not_found",
    [IL_EREFUSED] = "refused",
    [IL_EBUSY] = "busy",
    [IL_EENGINE] = "engine",
    [IL_EDATA] = "data",
    [IL_ECHECK] = "check",
    [IL_EPYTHON] = "python",
    [IL_ESTATE] = "state",
    [IL_EIO] = "io",
    [IL_ECANCELLED] = "cancelled",
};

const char *il_status_name(il_status status) { return status_names[status]; }

#define FORMAT_INTO(text, arena, format)                                                           \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = il_vformat(arena, format, arguments);                                             \
        va_end(arguments);                                                                         \
    } while (0)

void il_error_set(il_error *err, il_status status, il_location location, const char *format, ...) {
    il_error fresh = {.status = status, .arena = il_arena_new()};
    FORMAT_INTO(fresh.message, fresh.arena, format);
    il_error_locate(&fresh, location);
    il_error_clear(err);
    *err = fresh;
}

il_status il_hint(il_error *err, const char *format, ...) {
    assert(err->arena);
    FORMAT_INTO(err->hint, err->arena, format);
    return err->status;
}

il_status il_detail(il_error *err, const char *format, ...) {
    assert(err->arena);
    FORMAT_INTO(err->detail, err->arena, format);
    return err->status;
}

il_status il_error_prefix(il_error *err, const char *format, ...) {
    assert(err->arena);
    const char *prefix = NULL;
    FORMAT_INTO(prefix, err->arena, format);
    err->message = il_format(err->arena, "%s: %s", prefix, err->message);
    return err->status;
}

il_status il_error_locate(il_error *err, il_location location) {
    if (!err->location.file) {
        err->location = location;
        err->location.file = il_strdup(err->arena, location.file);
    }
    return err->status;
}

il_status il_error_append(il_error *err, il_error *more) {
    if (!err->arena) {
        *err = *more;
    } else if (more->arena) {
        il_error *last = err->tail ? err->tail : err;
        while (last->next) last = last->next;
        last->next = err->tail = IL_NEW(err->arena, il_error);
        *last->next = *more;
        il_arena_adopt(err->arena, more->arena);
    }
    *more = (il_error){0};
    return err->status;
}

void il_error_clear(il_error *err) {
    il_arena_free(err->arena);
    *err = (il_error){0};
}
