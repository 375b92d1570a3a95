#include "project/keys.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/map.h"
#include "base/suggest.h"

const il_choice *il_choice_find(const il_choice *choices, const char *name) {
    for (; choices->name; choices++)
        if (il_equal_nocase(choices->name, name)) return choices;
    return NULL;
}

const char *il_choice_name(const il_choice *choices, int value) {
    while (choices->name && choices->value != value) choices++;
    return choices->name;
}

const il_key *il_key_find(const il_key *keys, const char *name) {
    for (; keys->name; keys++)
        if (il_equal(keys->name, name) || il_equal(keys->alias, name)) return keys;
    return NULL;
}

int il_get_choice(const il_value *object, const char *key, const il_choice *choices) {
    const il_choice *choice = il_choice_find(choices, il_get_string(object, key));
    return choice ? choice->value : 0;
}

int64_t il_get_duration(const il_value *object, const char *key) {
    const char *text = il_get_string(object, key);
    int64_t duration = 0;
    return text && il_duration_parse(text, &duration) ? duration : 0;
}

il_location il_get_location(const il_value *object, const char *key) {
    const il_value *value = il_get(object, key);
    if (!value) value = object;
    return value ? value->location : (il_location){0};
}

static il_value *placed(const il_problems *problems, il_value *copy, const il_value *value) {
    copy->location = value->location.file ? value->location : problems->fallback;
    return copy;
}

static il_value *mismatch(il_problems *problems, const char *label, const il_value *value,
                          const char *wanted) {
    const char *given = value->kind == IL_LIST ? "a list" : "a mapping";
    if (value->kind == IL_NULL) given = "nothing";
    if (value->text) given = il_format(problems->arena, "\"%.80s\"", value->text);
    il_problem(problems, value->location, "\"%s\" takes %s, not %s", label, wanted, given);
    return NULL;
}

static il_value *read_scalar(il_problems *problems, const char *label, const il_value *value) {
    if (!value->text) return mismatch(problems, label, value, "a single value");
    il_value *read = il_scalar(problems->arena, value->kind, value->text);
    read->plain = value->plain;
    return placed(problems, read, value);
}

static il_value *read_text(il_problems *problems, const char *label, const il_value *value) {
    if (!value->text || !*value->text) return mismatch(problems, label, value, "a text");
    return placed(problems, il_string(problems->arena, value->text), value);
}

static il_value *read_list(il_problems *problems, const il_key *key, const char *label,
                           const il_value *value) {
    if (value->kind == IL_OBJECT) return mismatch(problems, label, value, "a list");
    il_value *list = il_list(problems->arena);
    for (size_t i = 0; i < (value->text ? 1 : il_size(value)); i++) {
        const il_value *item = value->text ? value : il_at(value, i);
        if (key->shape == IL_SHAPE_SCALARS && item->kind == IL_NULL) {
            il_add(list, NULL);
            continue;
        }
        il_value *read =
            (key->shape == IL_SHAPE_TEXTS ? read_text : read_scalar)(problems, label, item);
        if (!read) return NULL;
        il_add(list, read);
    }
    return list;
}

static il_value *read_flag(il_problems *problems, const char *label, const il_value *value) {
    static const il_choice truths[] = {{"true", 1}, {"false", 0}, {"yes", 1}, {"no", 0}, {"on", 1},
                                       {"off", 0},  {"1", 1},     {"0", 0},   {0}};
    const il_choice *truth = il_choice_find(truths, value->text);
    return truth ? il_bool(problems->arena, truth->value)
                 : mismatch(problems, label, value, "true or false");
}

static il_value *read_count(il_problems *problems, const il_key *key, const char *label,
                            const il_value *value) {
    int64_t count = 0;
    if (value->text && il_parse_int(value->text, &count) && count >= key->least &&
        (!key->most || count <= key->most))
        return il_int(problems->arena, count);
    const char *upper = key->most ? il_format(problems->arena, "to %" PRId64, key->most) : "up";
    return mismatch(
        problems, label, value,
        il_format(problems->arena, "a whole number from %" PRId64 " %s", key->least, upper));
}

static il_value *read_duration(il_problems *problems, const char *label, const il_value *value) {
    int64_t duration = 0;
    if (value->text && il_duration_parse(value->text, &duration) && duration > 0)
        return il_string(problems->arena, value->text);
    return mismatch(problems, label, value,
                    "a duration above zero in s, m, h, d or w, such as 30s, 5m or 1d");
}

static il_value *read_choice(il_problems *problems, const il_key *key, const char *label,
                             const il_value *value) {
    if (!value->text) return mismatch(problems, label, value, "a single value");
    const il_choice *choice = il_choice_find(key->choices, value->text);
    if (choice && !choice->refusal)
        return il_string(problems->arena, il_choice_name(key->choices, choice->value));
    if (choice) {
        il_hint(il_problem(problems, value->location, "%s \"%s\" is not supported", label,
                           choice->name),
                "%s", choice->refusal);
        return NULL;
    }
    il_error *err = il_problem(problems, value->location, "unknown %s \"%s\"", label, value->text);
    il_suggestion nearest = {.typed = value->text};
    il_strings names = {0};
    for (choice = key->choices; choice->name; choice++) {
        if (choice->refusal) continue;
        il_suggest(&nearest, choice->name);
        if (il_choice_name(key->choices, choice->value) == choice->name)
            IL_PUSH(problems->arena, names, choice->name);
    }
    il_hint(err, "use one of: %s", il_join(problems->arena, names, ", "));
    il_hint_suggestion(err, &nearest);
    return NULL;
}

static void report_unknown_key(il_problems *problems, const il_key *keys, const il_member *member) {
    il_error *err = il_problem(problems, member->location, "unknown key \"%s\"", member->key);
    il_suggestion nearest = {.typed = member->key};
    il_strings names = {0};
    for (const il_key *key = keys; key->name; key++) {
        if (key->shape == IL_SHAPE_FOREIGN && il_equal(key->name, member->key))
            nearest = (il_suggestion){.typed = member->key, .best = key->help};
        if (key->shape == IL_SHAPE_UNSUPPORTED || key->shape == IL_SHAPE_FOREIGN) continue;
        il_suggest(&nearest, key->name);
        if (key->alias) il_suggest(&nearest, key->alias);
        IL_PUSH(problems->arena, names, key->name);
    }
    il_hint(err, "the keys here are: %s", il_join(problems->arena, names, ", "));
    il_hint_suggestion(err, &nearest);
    if (strpbrk(member->key, ":="))
        il_hint(err, "write \"key: value\", with a colon and a space between the two");
    else if (member->value->kind == IL_NULL && !nearest.best)
        il_hint(err, "inside { }, write a list as [a, b], and quote a text that holds a comma");
}

static void read_member(il_problems *problems, const il_key *keys, const il_member *member,
                        il_value *object) {
    const il_key *key = il_key_find(keys, member->key);
    const il_value *value = member->value;
    if (!key || key->shape == IL_SHAPE_FOREIGN) {
        report_unknown_key(problems, keys, member);
    } else if (key->shape == IL_SHAPE_UNSUPPORTED) {
        if (value->kind != IL_NULL)
            il_hint(il_problem(problems, member->location, "\"%s\" is not supported", key->name),
                    "%s", key->help);
    } else if (il_get(object, key->name)) {
        il_problem(problems, member->location, "\"%s\" and \"%s\" are the same key; give only one",
                   key->name, key->alias ? key->alias : member->key);
    } else if (value->kind != IL_NULL) {
        il_value *read = il_validate(problems, key, member->key, value);
        if (read) il_put(object, key->name, read);
    }
}

static il_value *read_object(il_problems *problems, const il_key *key, const char *label,
                             const il_value *value) {
    il_value *object = il_object(problems->arena);
    size_t problems_before = problems->count;
    if (key->shorthand && (value->text || (key->takes_list && value->kind == IL_LIST)))
        read_member(problems, key->keys,
                    &(il_member){key->shorthand, (il_value *)value, value->location}, object);
    else if (value->kind != IL_OBJECT && value->kind != IL_NULL)
        return mismatch(problems, label, value, "a mapping of the form {key: value}");
    for (size_t i = 0; value->kind == IL_OBJECT && i < il_size(value); i++)
        read_member(problems, key->keys, &value->members.items[i], object);
    if (problems->count > problems_before) return object; /* a missing key may be a mistyped one */
    for (const il_key *row = key->keys; row->name; row++)
        if (row->required && !il_get(object, row->name))
            il_problem(problems, value->location, "\"%s\" needs \"%s\": %s", label, row->name,
                       row->help);
    return object;
}

static il_value *read_map(il_problems *problems, const il_key *key, const char *label,
                          const il_value *value) {
    if (value->kind != IL_OBJECT)
        return mismatch(problems, label, value, "a mapping of the form {name: ...}");
    il_value *map = il_object(problems->arena);
    il_map names = il_map_new(problems->arena);
    for (size_t i = 0; i < il_size(value); i++) {
        const il_member *member = &value->members.items[i];
        if (!*member->key || il_map_get(&names, member->key)) {
            il_problem(problems, member->location, "the name \"%s\" in \"%s\" is %s", member->key,
                       label, *member->key ? "given twice, letter case aside" : "empty");
            continue;
        }
        il_map_put(&names, member->key, member);
        const char *each = key->each->name ? key->each->name : member->key;
        il_value *read = il_validate(problems, key->each, each, member->value);
        if (!read) continue;
        il_put(map, member->key, read);
        map->members.items[il_size(map) - 1].location = member->location;
    }
    return map;
}

il_value *il_validate(il_problems *problems, const il_key *key, const char *label,
                      const il_value *value) {
    il_value *read = NULL;
    switch (key->shape) {
    case IL_SHAPE_TEXT: read = read_text(problems, label, value); break;
    case IL_SHAPE_SCALAR: read = read_scalar(problems, label, value); break;
    case IL_SHAPE_TEXTS:
    case IL_SHAPE_SCALARS: read = read_list(problems, key, label, value); break;
    case IL_SHAPE_FLAG: read = read_flag(problems, label, value); break;
    case IL_SHAPE_COUNT: read = read_count(problems, key, label, value); break;
    case IL_SHAPE_DURATION: read = read_duration(problems, label, value); break;
    case IL_SHAPE_CHOICE: read = read_choice(problems, key, label, value); break;
    case IL_SHAPE_OBJECT: read = read_object(problems, key, label, value); break;
    case IL_SHAPE_MAP: read = read_map(problems, key, label, value); break;
    case IL_SHAPE_CUSTOM: read = key->read(problems, value); break;
    case IL_SHAPE_UNSUPPORTED:
    case IL_SHAPE_FOREIGN: break;
    }
    return read ? placed(problems, read, value) : NULL;
}
