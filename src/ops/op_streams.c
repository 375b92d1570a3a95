/* The declared streams and how far each is flushed, or one with its latest events. */
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "ops/describe.h"
#include "ops/operation.h"
#include "ops/triggers.h"
#include "project/config_keys.h"
#include "state/stream_log.h"

enum { RECENT_EVENTS = 20, LONGEST_VALUE_SHOWN = 4096 };

static const il_option option_name = {"name", IL_OPTION_TEXT,
                                      "Show this stream, with its latest events", "STREAM"};

static il_value *field_value(il_arena *arena, const il_event_field *field) {
    const char *text = il_event_field_text(arena, field);
    if (strlen(text) > LONGEST_VALUE_SHOWN)
        return il_string(arena, il_format(arena, "%.*s...", LONGEST_VALUE_SHOWN, text));
    if (field->type == IL_FIELD_STRING || field->type == IL_FIELD_TIMESTAMP)
        return il_string(arena, text);
    il_value *value = NULL;
    il_error unread = {0};
    il_status status = il_json_parse(arena, text, strlen(text), &value, &unread);
    il_error_clear(&unread);
    return status == IL_OK ? value : il_string(arena, text);
}

static il_status add_recent(il_stream_log *log, const char *stream, il_value *list, il_error *err) {
    il_log_batches batches;
    IL_TRY(il_stream_log_tail(log, list->arena, stream, RECENT_EVENTS, &batches, err));
    for (size_t i = 0; i < batches.count; i++) {
        il_log_batch *batch = &batches.items[i];
        int64_t first_shown = batches.items[batches.count - 1].end.offset - RECENT_EVENTS + 1;
        for (int64_t offset = batch->end.offset - batch->count + 1; offset <= batch->end.offset;
             offset++) {
            il_value *event = offset >= first_shown ? il_add_object(list) : NULL;
            for (il_event_field field; il_event_read_field(&batch->events, &field);)
                if (event) il_put(event, field.name, field_value(list->arena, &field));
            if (event) il_put_int(event, IL_OFFSET_COLUMN, offset);
        }
    }
    return IL_OK;
}

static il_status describe(const il_call *call, il_stream_log *log, const il_stream *stream,
                          il_value *value, il_error *err) {
    il_arena *arena = call->arena;
    il_stream_progress progress, quarantine;
    IL_TRY(il_stream_log_progress(log, stream->name, &progress, err));
    IL_TRY(il_stream_log_progress(log, il_quarantine_stream(arena, stream).name, &quarantine, err));
    il_put_string(value, "name", stream->name);
    il_put_string(value, "table",
                  il_format(arena, IL_STREAM_SCHEMA ".%s", il_lower(arena, stream->name)));
    il_value *schema = il_put_object(value, "schema");
    for (size_t i = 0; i < stream->fields.count; i++)
        il_put_string(schema, stream->fields.items[i].name,
                      il_stream_type_name(stream->fields.items[i].type));
    il_put_string(value, "idempotency_key", stream->idempotency_key);
    il_put_string(value, "retention",
                  stream->retention ? il_duration_format(arena, stream->retention) : NULL);
    il_put_string(value, "on_schema_drift", il_choice_name(il_drift_policies, (int)stream->drift));
    il_put_int(value, "head", progress.head.offset);
    il_put_int(value, "watermark", progress.flushed.offset);
    il_put_int(value, "pending", progress.head.offset - progress.flushed.offset);
    il_put_int(value, "quarantined", quarantine.head.offset);
    il_put_string(value, "quarantine_table",
                  stream->drift == IL_DRIFT_QUARANTINE
                      ? il_format(arena, IL_STREAM_SCHEMA ".%s",
                                  il_lower(arena, il_quarantine_stream(arena, stream).name))
                      : NULL);
    il_put_string(value, "last_event_at",
                  progress.head.stamp ? il_time_format(arena, progress.head.stamp) : NULL);
    il_put(value, "read_by",
           il_model_names(arena, il_stream_readers(arena, call->project->models, stream->name)));
    return IL_OK;
}

static il_status show(il_call *call, il_stream_log *log, il_value **result, il_error *err) {
    const char *name = il_get_string(call->request, "name");
    if (name) {
        const il_stream *stream = NULL;
        IL_TRY(il_stream_require(call->project, name, &stream, err));
        *result = il_object(call->arena);
        IL_TRY(describe(call, log, stream, *result, err));
        return add_recent(log, stream->name, il_put_list(*result, "recent"), err);
    }
    *result = il_list(call->arena);
    for (size_t i = 0; i < call->project->streams.count; i++)
        IL_TRY(describe(call, log, &call->project->streams.items[i], il_add_object(*result), err));
    return IL_OK;
}

static il_status run(il_call *call, il_error *err) {
    il_stream_log *log = NULL;
    il_value *result = NULL;
    IL_TRY(il_call_project(call, err));
    IL_TRY(il_stream_log_open(call->config, IL_READ_ONLY, &log, err));
    il_status status = show(call, log, &result, err);
    il_stream_log_close(log);
    if (status == IL_OK) call->result = result;
    return status;
}

#define FIELDS                                                                                     \
    "name: string, table: string, schema: object, idempotency_key: string or null, "               \
    "retention: string or null, on_schema_drift: string, head: integer, watermark: "               \
    "integer, pending: integer, quarantined: integer, read_by: [string]"

const il_operation il_op_streams = {
    .name = "streams",
    .summary = "List the streams, or show one",
    .shape = "[{" FIELDS "}]",
    .single = {&option_name, "Show a stream and its latest events",
               "{" FIELDS ", recent: [object]}"},
    .effect = IL_READS_STATE,
    .options = (const il_option *const[]){&option_name, &il_option_var, NULL},
    .run = run,
};
