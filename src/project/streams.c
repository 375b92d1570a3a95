/* Streams, from interlace.yaml or from @stream. */
#include <string.h>

#include "base/suggest.h"
#include "project/config_keys.h"
#include "project/loading.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
#define QUARANTINE "__quarantine"

static void settle_idempotency_key(il_problems *problems, il_stream *stream, const il_value *keys) {
    il_suggestion nearest = {.typed = il_get_string(keys, "idempotency_key")};
    if (!nearest.typed) return;
    for (size_t i = 0; i < stream->fields.count; i++) {
        const char *field = stream->fields.items[i].name;
        if (il_equal_nocase(field, nearest.typed)) stream->idempotency_key = field;
        il_suggest(&nearest, field);
    }
    if (!stream->idempotency_key)
        il_hint_suggestion(il_problem(problems, il_get_location(keys, "idempotency_key"),
                                      "the idempotency key \"%s\" is not a field of stream \"%s\"",
                                      nearest.typed, stream->name),
                           &nearest);
}

static bool claim_name(il_loading *loading, const char *name, il_location location) {
    if (!*name || name[strspn(name, NAME_CHARACTERS)] || il_ends_with(name, QUARANTINE)) {
        il_hint(il_problem(&loading->problems, location, "a stream cannot be named \"%s\"", name),
                "use letters, digits, _ and -, and do not end it with " QUARANTINE);
        return false;
    }
    if (!il_map_get(&loading->streams, name)) return true;
    il_error *err = il_problem(&loading->problems, location, "two streams are named \"%s\"", name);
    for (size_t i = 0; i < loading->project->streams.count; i++) {
        const il_stream *other = &loading->project->streams.items[i];
        if (il_equal_nocase(other->name, name))
            il_hint(err, "the other is in %s:%d", other->location.file, other->location.line);
    }
    return false;
}

void il_register_stream(il_loading *loading, const il_stream *stream) {
    const char *quarantine = il_format(loading->arena, "%s" QUARANTINE, stream->name);
    il_map_put(&loading->streams, stream->name, stream->name);
    il_map_put(&loading->streams, quarantine, quarantine);
    IL_PUSH(loading->arena, loading->project->streams, *stream);
}

void il_add_stream(il_loading *loading, const char *name, const il_value *keys,
                   il_location location) {
    il_arena *arena = loading->arena;
    il_problems *problems = &loading->problems;
    const size_t problems_before = problems->count;
    problems->fallback = location;
    keys = il_validate(problems, &il_stream_entry, name, keys);
    if (problems->count > problems_before || !claim_name(loading, name, location)) return;
    il_stream *stream = IL_NEW(arena, il_stream);
    *stream = (il_stream){
        .name = name,
        .retention = il_get_duration(keys, "retention"),
        .drift = (il_drift)il_get_choice(keys, "on_schema_drift", il_drift_policies),
        .location = location,
    };
    const il_value *schema = il_get(keys, "schema");
    for (size_t i = 0; i < il_size(schema); i++) {
        const il_member *field = &schema->members.items[i];
        const il_choice *type = il_choice_find(il_field_types, field->value->text);
        IL_PUSH(arena, stream->fields, {field->key, (il_field_type)type->value});
    }
    if (!stream->fields.count)
        il_problem(problems, location, "the schema of stream \"%s\" has no field", name);
    settle_idempotency_key(problems, stream, keys);
    il_register_stream(loading, stream);
}
