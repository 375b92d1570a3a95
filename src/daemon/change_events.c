#include "daemon/change_events.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/troubles.h"
#include "project/unattended.h"

/* Where each of a table's columns goes, and which of the fields about the change are declared. */
typedef struct layout {
    il_stream_field *fields; /* by column; without a name if it goes nowhere */
    il_strings added;        /* those that the stream gains */
    const il_stream_field *table, *time;
    const char *label;
} layout;

static void warn_once(const il_change_writer *self, il_arena *arena, const char *message) {
    if (il_map_get(self->warned, message)) return;
    il_map_put(self->warned, il_strdup(self->warned->arena, message), self->warned);
    il_daemon_warn_of_lasting(self->daemon, il_format(arena, "%s: %s", self->subject, message));
}

static const il_stream_field *field_named(const il_stream *stream, const char *name) {
    for (size_t i = 0; i < stream->fields.count; i++)
        if (il_equal_nocase(stream->fields.items[i].name, name)) return &stream->fields.items[i];
    return NULL;
}

/* Earlier changes may lack a column that was added since. One that is gone would be NULL for ever.
 */
static il_status require_columns(const il_change_writer *self, const il_slot_table *table,
                                 il_error *err) {
    static const char *const own[] = {IL_CHANGE_FIELD, "_table", "_changed_at", NULL};
    il_strings current = {0};
    IL_TRY(il_slot_current_columns(self->slot, self->arena, &current, err));
    for (size_t i = 0; i < self->stream->fields.count; i++) {
        const char *name = self->stream->fields.items[i].name;
        if (il_is_one_of(name, own) || il_strings_have(table->columns, name)) continue;
        if (il_strings_have(current, name)) {
            warn_once(self, self->arena,
                      il_format(self->arena,
                                "changes of %s.%s come without the column \"%s\", so that field is "
                                "NULL in their events",
                                table->schema, table->name, name));
            continue;
        }
        il_error_set(err, IL_EDEFINITION, self->stream->location,
                     "%s.%s has no column for the field \"%s\", or a generated one, which Postgres "
                     "does not send",
                     table->schema, table->name, name);
        return il_hint(
            err, "make the stream's schema fit the table, and apply; no change is lost meanwhile");
    }
    return IL_OK;
}

static il_status lay_out(const il_change_writer *self, il_slot_table *table, il_error *err) {
    il_arena *arena = self->arena;
    IL_TRY(require_columns(self, table, err));
    layout *made = table->note = IL_NEW(arena, layout);
    *made = (layout){IL_NEW_ARRAY(arena, il_stream_field, table->columns.count),
                     .table = field_named(self->stream, "_table"),
                     .time = field_named(self->stream, "_changed_at"),
                     .label = il_format(arena, "%s.%s", table->schema, table->name)};
    il_strings left_out = {0};
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.items[i];
        const il_stream_field *declared = field_named(self->stream, name);
        if (declared) {
            made->fields[i] = *declared;
        } else if (self->stream->drift == IL_DRIFT_EVOLVE && *name != '_') {
            made->fields[i] = (il_stream_field){name, IL_FIELD_STRING};
            IL_PUSH(arena, made->added, name);
        } else {
            IL_PUSH(arena, left_out, name);
        }
    }
    if (left_out.count)
        warn_once(
            self, arena,
            il_format(arena,
                      "the stream does not declare, and so leaves out, these columns of %s: %s",
                      made->label, il_join(arena, left_out, ", ")));
    return IL_OK;
}

static bool convert(const char *text, il_event_field *field) {
    char *end = NULL;
    switch (field->type) {
    case IL_FIELD_INTEGER: return il_parse_int(text, &field->integer);
    case IL_FIELD_DOUBLE: field->real = strtod(text, &end); return end > text && !*end;
    case IL_FIELD_BOOLEAN:
        field->integer = *text == 't';
        return strchr("tf", *text) && *text && !text[1];
    case IL_FIELD_TIMESTAMP: return il_time_parse(text, &field->integer);
    default: field->text = text; return true;
    }
}

static il_status write_value(const il_change_writer *self, const il_stream_field *declared,
                             const char *text, il_buf *out, il_error *err) {
    if (!text || !declared || !declared->name) return IL_OK;
    il_event_field field = {declared->name, declared->type};
    if (convert(text, &field)) {
        il_event_write_field(out, &field);
        return IL_OK;
    }
    il_error_set(err, IL_EDATA, self->stream->location, "a value of the column \"%s\" is no %s",
                 field.name, il_stream_type_name(field.type));
    return il_hint(err, "declare that field as string, and apply; no change is lost meanwhile");
}

il_status il_change_write(const il_change_writer *writer, const il_row_change *change,
                          il_append *append, il_error *err) {
    il_slot_table *table = change->table;
    if (!table->note) IL_TRY(lay_out(writer, table, err));
    const layout *laid = table->note;
    il_buf *out = &append->valid.bytes;
    il_arena *arena = out->arena;
    for (size_t i = 0; i < laid->added.count; i++)
        if (!il_strings_have(append->added_fields, laid->added.items[i]))
            IL_PUSH(arena, append->added_fields, laid->added.items[i]);
    for (size_t i = 0; change->values && i < table->columns.count; i++) {
        const char *value = change->values[i];
        if (value == il_slot_unchanged && laid->fields[i].name) {
            warn_once(
                writer, arena,
                il_format(
                    arena,
                    "Postgres did not send an unchanged large value, so it is read from the "
                    "table as it is now; ALTER TABLE %s REPLICA IDENTITY FULL makes history exact",
                    laid->label));
            IL_TRY(il_slot_current_value(writer->slot, arena, change, i, &value, err));
        }
        IL_TRY(write_value(writer, &laid->fields[i], value, out, err));
    }
    if (table->hides_primary_key)
        warn_once(
            writer, arena,
            il_format(arena,
                      "a delete from %s lacks the primary key, as its replica identity is "
                      "another index; key a mirror on that index, or set REPLICA IDENTITY FULL",
                      laid->label));
    if (!change->values)
        il_daemon_warn(
            writer->daemon,
            il_format(arena,
                      "%s: %s was truncated; a model that mirrors it must drop what came "
                      "before the event whose " IL_CHANGE_FIELD " is truncate",
                      writer->subject, laid->label));
    il_event_write_field(out,
                         &(il_event_field){IL_CHANGE_FIELD, IL_FIELD_STRING, .text = change->kind});
    IL_TRY(write_value(writer, laid->table, laid->label, out, err));
    if (laid->time)
        IL_TRY(
            write_value(writer, laid->time, il_time_format(arena, change->committed_at), out, err));
    il_event_write_end(out);
    IL_PUSH(arena, append->valid.events, {NULL, out->length});
    return IL_OK;
}
