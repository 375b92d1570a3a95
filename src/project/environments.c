#include "project/environments.h"

#include <fnmatch.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/json.h"
#include "project/config_reading.h"
#include "project/keys.h"
#include <string.h>

typedef IL_VEC(const il_value *) entries;

static entries matching(il_arena *arena, const il_value *section, const char *environment) {
    entries found = {0};
    for (int exact = 0; section && section->kind == IL_OBJECT && exact <= 1; exact++)
        for (size_t i = 0; i < il_size(section); i++) {
            const il_member *entry = &section->members.items[i];
            if (il_equal_nocase(entry->key, environment) == exact &&
                fnmatch(entry->key, environment, FNM_CASEFOLD) == 0)
                IL_PUSH(arena, found, entry->value);
        }
    return found;
}

/* A variable that is given as a bare value keeps the type that the top level declares. */
static void put_over(il_value *holder, const char *key, const il_value *own) {
    if (!own || own->kind != IL_OBJECT) return;
    il_value *section = il_get(holder, key);
    if (!section || section->kind == IL_NULL)
        section = il_replace(holder, key, il_object(holder->arena));
    for (size_t i = 0; section->kind == IL_OBJECT && i < il_size(own); i++) {
        const char *name = own->members.items[i].key;
        il_value *value = il_value_copy_placed(holder->arena, il_at(own, i));
        for (size_t j = 0; j < il_size(section); j++)
            if (il_equal_nocase(section->members.items[j].key, name))
                name = section->members.items[j].key;
        il_value *usual = il_get(section, name);
        const bool keeps_type =
            il_equal(key, "vars") && usual && usual->kind == IL_OBJECT && value->kind != IL_OBJECT;
        il_replace(keeps_type ? usual : section, keeps_type ? "value" : name, value);
    }
}

/* The default engine's keys may be at the top of the file, or under `engines`. */
static il_value *holder_of_attachments(il_value *file) {
    const char *chosen = il_get_string(file, "default_engine");
    il_value *engine = il_get(il_get(file, "engines"), chosen ? chosen : IL_DEFAULT_ENGINE);
    return engine && engine->kind == IL_OBJECT &&
                   (il_get(file, "database") || !il_get(file, "attach"))
               ? engine
               : file;
}

void il_environment_overlay(il_value *file, const char *environment) {
    if (file->kind != IL_OBJECT) return;
    const entries own = matching(file->arena, il_get(file, "environments"), environment);
    for (size_t i = 0; i < own.count; i++) {
        put_over(file, "vars", il_get(own.items[i], "vars"));
        put_over(file, "connections", il_get(own.items[i], "connections"));
        put_over(holder_of_attachments(file), "attach", il_get(own.items[i], "attach"));
    }
}

static const char *own_values(il_arena *arena, const il_config *config, const char *key,
                              const char *environment) {
    const entries own = matching(arena, config->environments, environment);
    il_value *all = il_object(arena);
    il_put_object(all, key);
    for (size_t i = 0; i < own.count; i++) put_over(all, key, il_get(own.items[i], key));
    return il_json(arena, all);
}

bool il_environments_differ(const il_config *config, const char *key, const char *one,
                            const char *other) {
    il_arena *arena = il_arena_new();
    const bool differ =
        !il_equal(own_values(arena, config, key, one), own_values(arena, config, key, other));
    il_arena_free(arena);
    return differ;
}

int64_t il_environment_lifetime(const il_config *config, const char *environment) {
    if (il_equal(environment, IL_PRODUCTION)) return 0;
    il_arena *arena = il_arena_new();
    const entries own = matching(arena, config->environments, environment);
    const bool is_leftover =
        il_starts_with(environment, IL_REVIEW_PREFIX) &&
        strspn(environment + strlen(IL_REVIEW_PREFIX), "0123456789abcdef") == IL_DIGEST_DIGITS;
    int64_t lifetime = is_leftover ? IL_DAY : 0;
    for (size_t i = 0; i < own.count; i++)
        if (il_get(own.items[i], "expires")) lifetime = il_get_duration(own.items[i], "expires");
    il_arena_free(arena);
    return lifetime;
}
