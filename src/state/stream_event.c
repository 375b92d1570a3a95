#include "state/stream_event.h"

#include <string.h>

#include "base/clock.h"

/* A field is its type's tag, its terminated name, and then terminated text or eight little-endian
 * bytes. A zero in place of a tag ends the event. */
static const char TAGS[] = {
    [IL_FIELD_INTEGER] = 'i', [IL_FIELD_DOUBLE] = 'd',    [IL_FIELD_STRING] = 's',
    [IL_FIELD_BOOLEAN] = 'b', [IL_FIELD_TIMESTAMP] = 't', [IL_FIELD_JSON] = 'j',
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "numbers are stored as they lie in memory");

void il_event_write_field(il_buf *out, const il_event_field *field) {
    il_buf_putc(out, TAGS[field->type]);
    il_buf_add(out, field->name, strlen(field->name) + 1);
    if (il_field_is_text(field->type)) {
        il_buf_add(out, field->text, strlen(field->text) + 1);
        return;
    }
    il_buf_add(out, (const char *)&field->integer, sizeof field->integer);
}

void il_event_write_end(il_buf *out) { il_buf_putc(out, '\0'); }

static const char *take_text(il_event_reader *reader) {
    const char *text = reader->next;
    reader->next += strlen(text);
    if (reader->next < reader->end) reader->next++;
    return text;
}

bool il_event_read_field(il_event_reader *reader, il_event_field *field) {
    if (reader->next == reader->end) return false;
    const char *tag = memchr(TAGS, *reader->next++, sizeof TAGS);
    if (!tag) return false;
    field->type = (il_field_type)(tag - TAGS);
    field->name = take_text(reader);
    if (il_field_is_text(field->type)) {
        field->text = take_text(reader);
        return true;
    }
    if ((size_t)(reader->end - reader->next) < sizeof field->integer) return false;
    memcpy(&field->integer, reader->next, sizeof field->integer);
    reader->next += sizeof field->integer;
    return true;
}

const char *il_event_field_text(il_arena *arena, const il_event_field *field) {
    switch (field->type) {
    case IL_FIELD_INTEGER: return il_text(il_int(arena, field->integer));
    case IL_FIELD_DOUBLE: return il_text(il_float(arena, field->real));
    case IL_FIELD_BOOLEAN: return field->integer ? "true" : "false";
    case IL_FIELD_TIMESTAMP: return il_time_format(arena, field->integer);
    default: return field->text;
    }
}

const char *il_stream_type_name(il_field_type type) {
    static const char *const names[] = {
        [IL_FIELD_INTEGER] = "integer",     [IL_FIELD_DOUBLE] = "double",
        [IL_FIELD_STRING] = "string",       [IL_FIELD_BOOLEAN] = "boolean",
        [IL_FIELD_TIMESTAMP] = "timestamp", [IL_FIELD_JSON] = "json",
    };
    return names[type];
}

il_stream il_quarantine_stream(il_arena *arena, const il_stream *stream) {
    il_stream quarantine = {.name = il_format(arena, "%s" IL_QUARANTINE_SUFFIX, stream->name),
                            .retention = stream->retention,
                            .location = stream->location};
    IL_PUSH(arena, quarantine.fields, {"error", IL_FIELD_STRING});
    IL_PUSH(arena, quarantine.fields, {"payload", IL_FIELD_JSON});
    return quarantine;
}
