#include "plan/names.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "project/config.h"

enum { LONGEST_ENVIRONMENT = 40, DISTINGUISHING_DIGITS = 8 };

static const char name_characters[] = "abcdefghijklmnopqrstuvwxyz0123456789_";

/* The longest start of `text` that has whole characters and at most `limit` bytes. */
static const char *cut(il_arena *arena, const char *text, size_t limit) {
    if (strlen(text) <= limit) return text;
    while (limit && (text[limit] & 0xC0) == 0x80) limit--;
    return il_strndup(arena, text, limit);
}

/* Spark's catalog takes only lower-case letters, digits and underscores. */
static const char *spelled_for(il_arena *arena, const il_dialect *dialect, const char *name) {
    if (!dialect->naming.lower_case_tables) return name;
    char *lower = il_lower(arena, name); /* so that an unquoted name finds it */
    for (char *at = lower; dialect->naming.plain_tables && *at; at++)
        if (!strchr(name_characters, *at)) *at = '_';
    return lower;
}

/* A name that the engine would cut or refuse ends in a digest, so that two stay distinct. */
static const char *fit(il_arena *arena, const il_dialect *dialect, const char *name) {
    const char *spelled = spelled_for(arena, dialect, name);
    if (strlen(spelled) <= dialect->longest_name && il_equal_nocase(spelled, name)) return spelled;
    return il_format(arena, "%s_%.*s",
                     cut(arena, spelled, dialect->longest_name - DISTINGUISHING_DIGITS - 1),
                     DISTINGUISHING_DIGITS, il_digest(arena, il_lower(arena, name)));
}

il_table il_build_name(il_arena *arena, const il_dialect *dialect, const char *schema,
                       const char *name, const char *fingerprint, int64_t attempt) {
    const char *suffix = attempt > 1 ? il_format(arena, "__%s_%" PRId64, fingerprint, attempt)
                                     : il_format(arena, "__%s", fingerprint);
    const char *start =
        cut(arena, spelled_for(arena, dialect, name), dialect->longest_name - strlen(suffix));
    return (il_table){
        .schema = fit(arena, dialect, il_format(arena, IL_OWN_SCHEMA_PREFIX "%s", schema)),
        .name = il_format(arena, "%s%s", start, suffix),
    };
}

il_table il_view_name(il_arena *arena, const il_dialect *dialect, const char *environment,
                      const char *schema, const char *name) {
    if (!il_equal(environment, IL_PRODUCTION))
        schema = il_format(arena, "%s__%s", environment, schema);
    return (il_table){.schema = fit(arena, dialect, schema), .name = fit(arena, dialect, name)};
}

il_table il_placed_name(il_arena *arena, const il_engine_config *engine, il_table table) {
    if (!engine->only_schema) return table;
    if (!il_starts_with(table.schema, IL_OWN_SCHEMA_PREFIX))
        table.name = il_format(arena, "%s__%s", table.schema, table.name);
    return (il_table){.schema = engine->only_schema, .name = table.name};
}

il_status il_environment_name(il_arena *arena, const char *typed, const char **name,
                              il_error *err) {
    *name = il_lower(arena, typed);
    size_t length = strlen(*name);
    const char *allowed = il_format(arena, "%s-", name_characters);
    if (il_equal(*name, "interlace"))
        return il_fail(err, IL_EREFUSED, "the environment name \"interlace\" is reserved");
    if (length && length <= LONGEST_ENVIRONMENT && strspn(*name, allowed) == length &&
        !strstr(*name, "__") && (*name)[length - 1] != '_')
        return IL_OK;
    il_error_set(err, IL_EREFUSED, (il_location){0}, "\"%s\" cannot name an environment", typed);
    return il_hint(err, "use up to %d letters, digits, hyphens and single inner underscores",
                   LONGEST_ENVIRONMENT);
}
