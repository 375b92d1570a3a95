#include "http/intake.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/utf8.h"
#include "http/plain_json.h"

enum {
    LONGEST_NAME = 63,             /* as in Postgres */
    LARGEST_QUARANTINE = 64 << 20, /* of one request; reasons can be much longer than events */
};

static const double LARGEST_EXACT_INTEGER = 0x1p53;

typedef struct known_field {
    const il_stream_field *declared; /* NULL if this request adds it */
    bool is_key;
    size_t last_reading; /* that met it */
} known_field;

typedef struct intake {
    il_arena *arena;
    const il_config *config;
    il_json_input input;
    il_append *append;
    il_map fields;
    size_t event, reading; /* both count from 1; an event may be read twice */
} intake;

static const char *kind_name(const json_t *json) {
    static const char *const names[] = {[JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array",
                                        [JSON_STRING] = "a string",  [JSON_INTEGER] = "an integer",
                                        [JSON_REAL] = "a double",    [JSON_TRUE] = "a boolean",
                                        [JSON_FALSE] = "a boolean",  [JSON_NULL] = "null"};
    return names[json_typeof(json)];
}

static il_field_type natural_type(const json_t *json) {
    if (json_is_integer(json)) return IL_FIELD_INTEGER;
    if (json_is_real(json)) return IL_FIELD_DOUBLE;
    if (json_is_boolean(json)) return IL_FIELD_BOOLEAN;
    return json_is_string(json) ? IL_FIELD_STRING : IL_FIELD_JSON;
}

/* Only the text stays in the arena, since the trees of a whole request would add up. */
static const char *json_text(il_arena *arena, json_t *json) {
    il_arena *tree = il_arena_new();
    const char *text = il_strdup(arena, il_json(tree, il_value_from_json(tree, json)));
    il_arena_free(tree);
    return text;
}

/* Gives the field its value, if that fits the field's type. */
static bool convert(const intake *work, json_t *json, il_event_field *field) {
    double number = json_number_value(json);
    switch (field->type) {
    case IL_FIELD_INTEGER:
        if (json_is_real(json) && number == trunc(number) && fabs(number) < LARGEST_EXACT_INTEGER) {
            field->integer = (int64_t)number;
            return true;
        }
        field->integer = json_integer_value(json);
        return json_is_integer(json);
    case IL_FIELD_DOUBLE: field->real = number; return json_is_number(json);
    case IL_FIELD_BOOLEAN: field->integer = json_is_true(json); return json_is_boolean(json);
    case IL_FIELD_TIMESTAMP:
        return json_is_string(json) && il_time_parse(json_string_value(json), &field->integer);
    case IL_FIELD_STRING:
        field->text = json_is_string(json) ? json_string_value(json) : json_text(work->arena, json);
        return json_is_string(json) || work->append->stream->drift == IL_DRIFT_EVOLVE;
    default: field->text = json_text(work->arena, json); return true;
    }
}

static il_status fail_type(const intake *work, json_t *json, const il_event_field *field,
                           il_error *err) {
    const bool wants_time = field->type == IL_FIELD_TIMESTAMP;
    il_error_set(err, IL_EDATA, (il_location){0}, "field \"%s\" is declared as %s, but %.60s is %s",
                 field->name, il_stream_type_name(field->type), json_text(work->arena, json),
                 wants_time && json_is_string(json) ? "not a valid time" : kind_name(json));
    if (!wants_time) return IL_EDATA;
    return il_hint(err, "write a timestamp as \"2026-01-31T06:00:00Z\"");
}

static il_status fail_undeclared(const il_stream *stream, const char *name, il_error *err) {
    il_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < stream->fields.count; i++)
        il_suggest(&suggestion, stream->fields.items[i].name);
    il_error_set(err, IL_EDATA, (il_location){0}, "stream \"%s\" declares no field \"%.80s\"",
                 stream->name, name);
    il_hint(err, "declare it, or set on_schema_drift to evolve");
    il_hint_suggestion(err, &suggestion);
    return IL_EDATA;
}

static bool can_name_column(const intake *work, const char *name) {
    if (il_is_one_of(name, work->config->default_engine->dialect->typing.system_columns))
        return false;
    for (const char *at = name; *at; at++)
        if ((unsigned char)*at < ' ') return false;
    return *name && strlen(name) <= LONGEST_NAME && !il_equal_nocase(name, IL_OFFSET_COLUMN) &&
           !il_equal_nocase(name, IL_INGESTED_COLUMN);
}

static known_field *learn_field(intake *work, const char *name, const il_stream_field *declared) {
    known_field *known = IL_NEW(work->arena, known_field);
    *known = (known_field){declared, il_equal_nocase(name, work->append->stream->idempotency_key)};
    il_map_put(&work->fields, name, known);
    return known;
}

static il_status find_field(intake *work, const char *name, known_field **known, il_error *err) {
    il_append *append = work->append;
    *known = il_map_get(&work->fields, name);
    if (*known) return IL_OK;
    if (append->stream->drift != IL_DRIFT_EVOLVE) return fail_undeclared(append->stream, name, err);
    if (!can_name_column(work, name))
        return il_fail(err, IL_EDATA,
                       "\"%.80s\" cannot name a column: it is reserved, empty, over %d bytes long, "
                       "or has a control character",
                       name, LONGEST_NAME);
    if (append->added_fields.count == IL_MAX_ADDED_FIELDS)
        return il_fail(err, IL_EDATA, "a stream can gain at most %d undeclared fields",
                       IL_MAX_ADDED_FIELDS);
    name = il_strdup(work->arena, name);
    IL_PUSH(work->arena, append->added_fields, name);
    *known = learn_field(work, name, NULL);
    return IL_OK;
}

static void keep_field(intake *work, const known_field *known, const il_event_field *field,
                       const char **key) {
    il_event_write_field(&work->append->valid.bytes, field);
    if (known->is_key) *key = il_strdup(work->arena, il_event_field_text(work->arena, field));
}

static il_status write_field(intake *work, const char *name, json_t *json, const char **key,
                             il_error *err) {
    known_field *known = NULL;
    IL_TRY(find_field(work, name, &known, err));
    if (known->last_reading == work->reading)
        return il_fail(err, IL_EDATA, "field \"%s\" is there twice, in two letter cases", name);
    known->last_reading = work->reading;
    if (json_is_null(json)) return IL_OK;
    il_event_field field = {name, natural_type(json)};
    if (known->declared) field = (il_event_field){known->declared->name, known->declared->type};
    if (!convert(work, json, &field)) return fail_type(work, json, &field, err);
    keep_field(work, known, &field, key);
    return IL_OK;
}

static void end_event(il_log_events *batch, const char *key) {
    il_event_write_end(&batch->bytes);
    IL_PUSH(batch->bytes.arena, batch->events, {key, batch->bytes.length});
}

static il_status write_event(intake *work, json_t *event, il_error *err) {
    if (!json_is_object(event))
        return il_fail(err, IL_EDATA, "an event must be an object, not %s", kind_name(event));
    const char *key = NULL;
    work->reading++;
    for (void *at = json_object_iter(event); at; at = json_object_iter_next(event, at))
        IL_TRY(write_field(work, json_object_iter_key(at), json_object_iter_value(at), &key, err));
    end_event(&work->append->valid, key);
    return IL_OK;
}

static bool fit_plain_field(const il_stream_field *declared, il_event_field *field) {
    const il_field_type found = field->type;
    field->name = declared->name;
    field->type = declared->type;
    if (found == IL_FIELD_STRING && declared->type == IL_FIELD_TIMESTAMP)
        return il_time_parse(field->text, &field->integer);
    if (found != IL_FIELD_INTEGER || declared->type != IL_FIELD_DOUBLE)
        return found == declared->type;
    field->real = (double)field->integer;
    return true;
}

static bool write_plain_event(intake *work) {
    il_json_input input = work->input;
    il_plain_member member;
    const char *key = NULL;
    work->reading++;
    if (!il_json_input_take(&input, '{')) return false;
    do {
        if (!il_plain_member_read(&input, &member)) return false;
        known_field *known = il_map_get(&work->fields, member.name);
        if (!known || known->last_reading == work->reading) return false;
        known->last_reading = work->reading;
        if (member.is_null) continue;
        if (known->declared && !fit_plain_field(known->declared, &member.field)) return false;
        keep_field(work, known, &member.field, &key);
    } while (il_json_input_take(&input, ','));
    if (!il_json_input_take(&input, '}')) return false;
    end_event(&work->append->valid, key);
    work->input = input;
    return true;
}

/* Without `event`, the payload is what was sent, as a string. */
static void quarantine(intake *work, json_t *event, const char *sent, il_error *fault) {
    il_arena *scratch = il_arena_new();
    const char *payload =
        event ? json_text(scratch, event)
              : il_json(scratch, il_string(scratch, il_strndup(scratch, sent,
                                                               (size_t)(work->input.next - sent))));
    il_log_events *batch = &work->append->quarantined;
    /* The message quotes a part of the event, which may have been cut inside a character. */
    const char *message = il_utf8_mend(il_strdup(scratch, fault->message));
    il_event_write_field(&batch->bytes,
                         &(il_event_field){"error", IL_FIELD_STRING, .text = message});
    il_event_write_field(&batch->bytes,
                         &(il_event_field){"payload", IL_FIELD_JSON, .text = payload});
    end_event(batch, NULL);
    il_arena_free(scratch);
    il_error_clear(fault);
}

static il_status take_event(intake *work, il_error *err) {
    il_buf *valid = &work->append->valid.bytes;
    const size_t length = valid->length;
    const char *sent = work->input.next;
    json_t *event = NULL;
    work->event++;
    if (write_plain_event(work)) return IL_OK;
    valid->length = length;
    il_status status = il_json_input_read(&work->input, &event, err);
    if (status == IL_OK) status = write_event(work, event, err);
    if (status == IL_EDATA && work->append->stream->drift == IL_DRIFT_QUARANTINE) {
        valid->length = length;
        quarantine(work, event, sent, err);
        status = IL_OK;
    }
    json_decref(event);
    if (work->append->quarantined.bytes.length > LARGEST_QUARANTINE)
        status = il_fail(err, IL_EDATA, "one request can put at most 64 MiB in quarantine");
    if (status != IL_EDATA) return status;
    return il_error_prefix(err, "nothing was stored: event %zu", work->event);
}

static il_status take_array(intake *work, il_error *err) {
    if (il_json_input_take(&work->input, ']')) return IL_OK;
    do IL_TRY(take_event(work, err));
    while (il_json_input_take(&work->input, ','));
    if (il_json_input_take(&work->input, ']')) return IL_OK;
    return il_json_input_fail(&work->input, "',' or ']' expected", err);
}

il_status il_intake(il_arena *arena, const il_config *config, il_json_input input,
                    il_append *append, il_error *err) {
    intake work = {arena, config, input, append, il_map_new(arena)};
    append->valid.bytes = il_buf_new(arena);
    append->quarantined.bytes = il_buf_new(arena);
    for (size_t i = 0; i < append->stream->fields.count; i++)
        learn_field(&work, append->stream->fields.items[i].name, &append->stream->fields.items[i]);
    if (il_json_input_ended(&work.input))
        return il_fail(err, IL_EUSAGE,
                       "the body is empty; send a JSON object, an array of them, or one a line");
    while (!il_json_input_ended(&work.input))
        IL_TRY(il_json_input_take(&work.input, '[') ? take_array(&work, err)
                                                    : take_event(&work, err));
    return IL_OK;
}
