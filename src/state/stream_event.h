/* An event as the stream log stores it. Each value carries its name and type, so an event can still
 * be read after its stream's declaration has changed. A null is left out. */
#ifndef IL_STATE_STREAM_EVENT_H
#define IL_STATE_STREAM_EVENT_H

#include "project/project.h"

#define IL_STREAM_SCHEMA "streams"
#define IL_QUARANTINE_SUFFIX "__quarantine"
#define IL_OFFSET_COLUMN "_offset"
#define IL_INGESTED_COLUMN "_ingested_at"

typedef struct il_event_field {
    const char *name;
    il_field_type type;
    union {
        int64_t integer; /* also a boolean, and a timestamp's instant */
        double real;
        const char *text; /* a string, or JSON */
    };
} il_event_field;

static inline bool il_field_is_text(il_field_type type) {
    return type == IL_FIELD_STRING || type == IL_FIELD_JSON;
}

void il_event_write_field(il_buf *out, const il_event_field *field);
void il_event_write_end(il_buf *out);

/* Reads events that lie one after another. The byte at `end` is a terminator. */
typedef struct il_event_reader {
    const char *next, *end;
} il_event_reader;

/* False at the end of an event, after which the next one follows. */
bool il_event_read_field(il_event_reader *reader, il_event_field *field);

/* The field's value as a string column holds it. */
const char *il_event_field_text(il_arena *arena, const il_event_field *field);
const char *il_stream_type_name(il_field_type type);

/* The stream that takes the events which `stream` turns away. */
il_stream il_quarantine_stream(il_arena *arena, const il_stream *stream);

#endif
