#include "base/host.h"

#include "base/json.h"

void il_host_reply(il_buf *reply, const char *json, size_t length) {
    il_buf_add(reply, json, length);
}

bool il_host_cancelled(const il_cancel *cancel) { return il_cancelled(cancel); }

il_status il_host_call(const il_host *host, il_arena *arena, const char *operation,
                       const il_value *request, const il_host_data *data, il_value **reply,
                       il_error *err) {
    if (!il_host_has_python(host)) {
        il_error_set(err, IL_EPYTHON, (il_location){0},
                     "this project needs Python, and this program has none");
        il_hint(
            err,
            "use the interlace command that the Python package installs, or its interlace.open()");
        return IL_EPYTHON;
    }
    il_buf text = il_buf_new(arena);
    host->python(operation, il_json(arena, request), data ? data : &(il_host_data){0}, &text);
    il_value *answer = NULL;
    if (text.length) IL_TRY(il_json_parse(arena, text.text, text.length, &answer, err));
    if (!answer || answer->kind != IL_OBJECT)
        return il_fail(err, IL_EPYTHON, "Python gave no answer to \"%s\"", operation);
    if (reply) *reply = answer;
    const il_value *failure = il_get(answer, "error");
    return failure ? il_error_from_value(err, failure, IL_EPYTHON) : IL_OK;
}
