/* The library's half of four host operations; python/interlace/_jobs.py is the other.
 *
 * - "model.start" {function, label, inputs: [{parameter, name}], absent: [parameters that get
 *   None], cursor_parameter, environment} -> {job}, and the output stream unless it has no schema
 * - "model.finish" {job} -> {warnings: [{message, hint}], settings_read}, or the function's error
 * - "model.log" {log, as "model.start" had it} -> {lines: [{time, text}]}
 * - "check" {function, label, inputs} -> {failures, sample}
 *
 * Each entry of `inputs` names the Arrow stream at the same position. */
#include "exec/python.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "exec/column_types.h"
#include "sql/phrases.h"

typedef struct request {
    il_value *body, *inputs;
    IL_VEC(struct ArrowArrayStream) streams;
} request;

static request new_request(il_arena *arena, const char *function, const char *label) {
    request made = {.body = il_object(arena)};
    il_put_string(made.body, "function", function);
    il_put_string(made.body, "label", label);
    made.inputs = il_put_list(made.body, "inputs");
    return made;
}

static void add_input(request *to, const char *parameter, const char *name,
                      struct ArrowArrayStream stream) {
    il_value *input = il_add_object(to->inputs);
    il_put_string(input, "parameter", parameter);
    il_put_string(input, "name", name);
    IL_PUSH(to->body->arena, to->streams, stream);
}

static void release(struct ArrowArrayStream *stream) {
    if (stream->release) stream->release(stream);
}

static il_status send_request(const il_host *host, const char *operation, const request *sent,
                              il_host_data data, il_value **reply, il_error *err) {
    data.inputs = sent->streams.items;
    data.input_count = sent->streams.count;
    il_status status =
        il_host_call(host, sent->body->arena, operation, sent->body, &data, reply, err);
    /* A host that failed early has not taken them. */
    for (size_t i = 0; i < data.input_count; i++) release(&data.inputs[i]);
    return status;
}

static void add_query(const il_python_call *call, request *to, const char *parameter,
                      const char *name, const il_sql *query) {
    struct ArrowArrayStream stream = {0};
    il_read(call->engines, call->model->engine, call->cancel, query, &stream);
    add_input(to, parameter, name, stream);
}

static const il_sql *previous_rows(const il_python_call *call) {
    return il_sql_format(call->arena, call->model->engine->dialect, "SELECT * FROM %T",
                         call->previous);
}

static const il_sql *given_cursor(const il_python_call *call, const il_column *column) {
    const il_dialect *dialect = call->model->engine->dialect;
    const char *text = call->cursor;
    int64_t instant = 0;
    if (il_type_is_time(il_type_parse(dialect, column->type)) && il_time_parse(text, &instant))
        text = il_time_format(call->arena, instant);
    return il_sql_format(
        call->arena, dialect, "SELECT %Q AS given",
        il_phrase_parsed(il_sql_format(call->arena, dialect, "%L", text), column->type));
}

/* The query is NULL when there is no maximum yet: on a first build, or when the rows were carried
 * over from a version without the column. */
static il_status cursor_query(const il_python_call *call, const il_sql **query, il_error *err) {
    const il_model *model = call->model;
    *query = NULL;
    if (!call->previous || !model->python.takes_cursor) return IL_OK;
    il_connection *connection = NULL;
    il_columns columns = {0};
    IL_TRY(il_connect(call->engines, model->engine, call->cancel, &connection, err));
    il_status status = il_describe(connection, call->arena, previous_rows(call), &columns, err);
    il_disconnect(connection);
    const il_column *column = il_column_find(columns, model->cursor);
    if (column && call->cursor)
        *query = given_cursor(call, column);
    else if (column)
        *query = il_sql_format(call->arena, model->engine->dialect, "SELECT max(%I) FROM %T",
                               column->name, call->previous);
    return status;
}

static request model_request(const il_python_call *call, const il_sql *cursor) {
    const il_model *model = call->model;
    const il_python_model *python = &model->python;
    request made = new_request(call->arena, python->function, model->name);
    for (size_t i = 0; i < python->parameters.count; i++) {
        const il_parameter *parameter = &python->parameters.items[i];
        add_query(call, &made, parameter->name, parameter->upstream->name, call->inputs[i]);
    }
    il_put_string(made.body, "environment", call->environment);
    il_value *absent = il_put_list(made.body, "absent");
    if (python->takes_this && call->previous)
        add_query(call, &made, "this", "this", previous_rows(call));
    else if (python->takes_this)
        il_add_string(absent, "this");
    if (cursor)
        add_query(call, &made, "cursor", "cursor", cursor);
    else if (python->takes_cursor)
        il_add_string(absent, "cursor");
    il_put_string(made.body, "cursor_parameter", cursor ? "cursor" : NULL);
    return made;
}

static il_status require_cursor_column(il_python_call *call, il_error *err) {
    const il_model *model = call->model;
    if (!model->cursor || !call->rows.release) return IL_OK;
    struct ArrowSchema schema = {0};
    if (call->rows.get_schema(&call->rows, &schema))
        return il_fail(err, IL_EPYTHON, "%s", call->rows.get_last_error(&call->rows));
    il_strings names = {0};
    for (int64_t i = 0; i < schema.n_children; i++)
        IL_PUSH(call->arena, names, il_strdup(call->arena, schema.children[i]->name));
    schema.release(&schema);
    if (il_strings_have(names, model->cursor)) return IL_OK;
    il_error_set(err, IL_EDEFINITION, model->location,
                 "the cursor column \"%s\" is not in the model's output", model->cursor);
    il_hint(err, "its columns are %s", il_join(call->arena, names, ", "));
    il_suggestion suggestion = {.typed = model->cursor};
    for (size_t i = 0; i < names.count; i++) il_suggest(&suggestion, names.items[i]);
    return il_hint_suggestion(err, &suggestion);
}

il_status il_python_start(il_python_call *call, il_error *err) {
    const il_model *model = call->model;
    call->rows = (struct ArrowArrayStream){0};
    call->job = NULL;
    if (!model->python.function) {
        il_error_set(err, IL_EREFUSED, model->location,
                     "the published version of this Python model is no longer on disk");
        return il_hint(err, "run interlace apply to publish the version that is");
    }
    const il_sql *cursor = NULL;
    IL_TRY(cursor_query(call, &cursor, err));
    request sent = model_request(call, cursor);
    if (call->keeps_log)
        call->log_name = il_put_string(sent.body, "log", il_random_token(call->arena))->text;
    il_host_data data = {.output = &call->rows, .cancel = call->cancel};
    il_value *reply = NULL;
    if (send_request(call->host, "model.start", &sent, data, &reply, err) != IL_OK)
        return il_error_locate(err, model->location);
    call->job = il_get_string(reply, "job");
    return require_cursor_column(call, err);
}

/* A function whose input was interrupted raises, but the interruption is the cause. */
static il_status blame_cancellation(const il_cancel *cancel, il_status status, il_error *err) {
    return status != IL_OK && il_cancelled(cancel) ? il_cancel_check(cancel, err) : status;
}

static void pass_on_warnings(const il_python_call *call, const il_value *warnings) {
    for (size_t i = 0; i < il_size(warnings); i++) {
        const il_warning warning = {il_format(call->arena, "model \"%s\": %s", call->model->name,
                                              il_get_string(il_at(warnings, i), "message")),
                                    il_get_string(il_at(warnings, i), "hint"),
                                    call->model->location};
        il_emit(call->events, il_warning_to_value(call->arena, &warning));
    }
}

static il_value *take_log(const il_python_call *call) {
    il_value *body = il_object(call->arena), *reply = NULL;
    il_error ignored = {0};
    il_put_string(body, "log", call->log_name);
    il_host_call(call->host, call->arena, "model.log", body, NULL, &reply, &ignored);
    il_error_clear(&ignored);
    return il_get(reply, "lines");
}

il_status il_python_finish(il_python_call *call, il_status status, il_error *err) {
    release(&call->rows);
    if (call->job) {
        il_value *body = il_object(call->arena), *reply = NULL;
        il_put_string(body, "job", call->job);
        call->job = NULL;
        if (il_host_call(call->host, call->arena, "model.finish", body, NULL, &reply, err) != IL_OK)
            status = il_error_locate(err, call->model->location);
        else
            pass_on_warnings(call, il_get(reply, "warnings"));
        call->settings_read = il_get_strings(call->arena, reply, "settings_read");
    }
    if (call->log_name) call->log = take_log(call);
    return blame_cancellation(call->cancel, status, err);
}

il_status il_python_check(const il_host *host, il_arena *arena, const il_cancel *cancel,
                          const il_check *check, struct ArrowArrayStream *rows, int64_t *failures,
                          il_value **sample, il_error *err) {
    if (!check->function) {
        release(rows);
        il_error_set(err, IL_EREFUSED, check->location,
                     "the published version of this Python check is no longer on disk");
        return il_hint(err, "run interlace apply to publish the version that is");
    }
    request sent = new_request(arena, check->function, check->name);
    add_input(&sent, "rows", "the checked model", *rows);
    rows->release = NULL;
    il_value *reply = NULL;
    if (send_request(host, "check", &sent, (il_host_data){.cancel = cancel}, &reply, err) != IL_OK)
        return blame_cancellation(cancel, il_error_locate(err, check->location), err);
    *failures = il_get_int(reply, "failures", 0);
    il_value *rows_shown = il_get(reply, "sample");
    *sample = il_size(rows_shown) ? rows_shown : NULL;
    return IL_OK;
}
