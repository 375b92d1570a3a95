/* interlace.h: JSON text and plain structures on one side, values and il_errors on the other. */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/thread.h"
#include "engine/arrow.h"
#include "workspace/workspace.h"

struct interlace_call {
    il_arena *arena;
    const il_workspace *workspace;
    const char *operation, *request;
    il_cancel cancel;

    pthread_mutex_t event_turn;
    void (*handle_event)(void *context, const char *event);
    bool (*confirm)(void *context, const char *plan);
    void (*take_rows)(void *context, struct ArrowArrayStream *rows);
    void *event_context, *confirm_context, *rows_context;

    bool performed;
    const char *result;
    const interlace_error *failure;
};

/* What interlace_open hands out, which owns its arena. */
typedef struct lone_error {
    interlace_error error;
    il_arena *arena;
} lone_error;

const char *interlace_version(void) { return IL_VERSION; }

char *interlace_operations(void) {
    locale_t previous = il_locale_enter();
    il_arena *arena = il_arena_new();
    char *json = strdup(il_json(arena, il_operations_describe(arena)));
    il_arena_free(arena);
    il_locale_leave(previous);
    return json;
}

static interlace_error *export_error(il_arena *arena, const il_error *err) {
    interlace_error *first = NULL;
    for (interlace_error *last = NULL; err; err = err->next) {
        interlace_error *each = IL_NEW(arena, interlace_error);
        *each = (interlace_error){il_status_name(err->status),
                                  il_strdup(arena, err->message),
                                  il_strdup(arena, err->hint),
                                  il_strdup(arena, err->detail),
                                  il_strdup(arena, err->location.file),
                                  err->location.line,
                                  err->location.column};
        if (last) last->next = each;
        if (!first) first = each;
        last = each;
    }
    return first;
}

static il_workspace *open_workspace(const char *folder, il_python *python,
                                    interlace_error **error) {
    il_workspace *workspace = NULL;
    il_error err = {0};
    if (error) *error = NULL;
    if (il_workspace_open(folder, python, &workspace, &err) != IL_OK && error) {
        il_arena *arena = il_arena_new();
        lone_error *lone = IL_NEW(arena, lone_error);
        *lone = (lone_error){*export_error(arena, &err), arena};
        *error = &lone->error;
    }
    il_error_clear(&err);
    return workspace;
}

interlace_workspace *interlace_open(const char *folder, interlace_error **error) {
    return open_workspace(folder, NULL, error);
}

interlace_workspace *il_open_with_python(il_python *python, interlace_error **error) {
    return open_workspace(NULL, python, error);
}

void interlace_error_free(interlace_error *error) {
    if (error) il_arena_free(((lone_error *)error)->arena);
}

interlace_call *interlace_call_new(interlace_workspace *workspace, const char *operation,
                                   const char *request) {
    il_arena *arena = il_arena_new();
    interlace_call *call = IL_NEW(arena, interlace_call);
    *call = (interlace_call){arena, workspace, il_strdup(arena, operation ? operation : ""),
                             il_strdup(arena, request ? request : "{}"),
                             .event_turn = PTHREAD_MUTEX_INITIALIZER};
    return call;
}

void interlace_call_free(interlace_call *call) {
    if (!call) return;
    pthread_mutex_destroy(&call->event_turn);
    il_arena_free(call->arena);
}

void interlace_on_event(interlace_call *call, void (*handle)(void *context, const char *event),
                        void *context) {
    call->handle_event = handle;
    call->event_context = context;
}

void interlace_on_confirm(interlace_call *call, bool (*confirm)(void *context, const char *plan),
                          void *context) {
    call->confirm = confirm;
    call->confirm_context = context;
}

void interlace_on_rows(interlace_call *call,
                       void (*take)(void *context, struct ArrowArrayStream *rows), void *context) {
    call->take_rows = take;
    call->rows_context = context;
}

static void emit(void *context, const il_value *event) {
    interlace_call *call = context;
    il_arena *arena = il_arena_new();
    const char *json = il_json(arena, event);
    pthread_mutex_lock(&call->event_turn);
    call->handle_event(call->event_context, json);
    pthread_mutex_unlock(&call->event_turn);
    il_arena_free(arena);
}

static bool ask(void *context, const il_value *plan) {
    const interlace_call *call = context;
    return call->confirm(call->confirm_context, il_json(call->arena, plan));
}

/* The caller reads through a stream of these, so that a failure is seen whatever it does next. */
typedef struct lent_rows {
    struct ArrowArrayStream *source;
    int failure;
} lent_rows;

static int note(lent_rows *lent, int code) {
    if (code) lent->failure = code;
    return code;
}

static int lent_schema(struct ArrowArrayStream *stream, struct ArrowSchema *schema) {
    lent_rows *lent = stream->private_data;
    return note(lent, lent->source->get_schema(lent->source, schema));
}

static int lent_next(struct ArrowArrayStream *stream, struct ArrowArray *batch) {
    lent_rows *lent = stream->private_data;
    return note(lent, lent->source->get_next(lent->source, batch));
}

static const char *lent_error(struct ArrowArrayStream *stream) {
    const lent_rows *lent = stream->private_data;
    return lent->source->get_last_error(lent->source);
}

/* Arrow's libraries release a stream that they import, which must do no harm. */
static void lent_release(struct ArrowArrayStream *stream) { stream->release = NULL; }

static il_status lend_rows(void *context, struct ArrowArrayStream *rows, il_error *err) {
    const interlace_call *call = context;
    lent_rows lent = {rows};
    call->take_rows(
        call->rows_context,
        &(struct ArrowArrayStream){lent_schema, lent_next, lent_error, lent_release, &lent});
    const il_status status = lent.failure ? il_stream_failure(rows, lent.failure, err) : IL_OK;
    rows->release(rows);
    return status;
}

static il_status perform(interlace_call *call, il_call *inner, il_error *err) {
    const il_operation *operation = NULL;
    il_value *request = NULL;
    IL_TRY(il_operation_require(call->operation, &operation, err));
    if (il_json_parse(inner->arena, call->request, strlen(call->request), &request, err) != IL_OK) {
        err->status = IL_EUSAGE;
        return il_error_prefix(err, "the request");
    }
    const il_value *selectors = il_get(request, "select");
    if (selectors && selectors->kind == IL_LIST && !il_size(selectors)) {
        il_error_set(err, IL_EUSAGE, (il_location){0}, "\"select\" is an empty list");
        return il_hint(err, "leave it out to take every model");
    }
    IL_TRY(il_cancel_check(&call->cancel, err));
    inner->request = request;
    return il_workspace_perform(call->workspace, operation, inner, err);
}

bool interlace_perform(interlace_call *call) {
    if (call->performed) return !call->failure;
    call->performed = true;
    locale_t previous = il_locale_enter();
    il_call inner = {.arena = il_arena_new(),
                     .cancel = &call->cancel,
                     .events = {call->handle_event ? emit : NULL, call},
                     .confirm = call->confirm ? ask : NULL,
                     .confirm_context = call,
                     .rows = {call->take_rows ? lend_rows : NULL, call}};
    il_error err = {0};
    if (perform(call, &inner, &err) != IL_OK) call->failure = export_error(call->arena, &err);
    if (inner.result) call->result = il_json(call->arena, inner.result);
    il_error_clear(&err);
    il_arena_free(inner.arena);
    il_locale_leave(previous);
    return !call->failure;
}

void interlace_cancel(interlace_call *call) { il_cancel_request(&call->cancel); }

const char *interlace_result(const interlace_call *call) { return call->result; }

const interlace_error *interlace_failure(const interlace_call *call) { return call->failure; }
