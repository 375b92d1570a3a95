#include "base/events.h"

il_value *il_warning_to_value(il_arena *arena, const il_warning *warning) {
    il_value *event = il_event_new(arena, "warning");
    il_put_string(event, "message", warning->message);
    if (warning->hint) il_put_string(event, "hint", warning->hint);
    if (warning->location.file) il_put_string(event, "file", warning->location.file);
    if (warning->location.line) il_put_int(event, "line", warning->location.line);
    if (warning->location.column) il_put_int(event, "column", warning->location.column);
    return event;
}

void il_warn(const il_events *events, const char *format, ...) {
    il_arena *arena = il_arena_new();
    va_list arguments;
    va_start(arguments, format);
    const il_warning warning = {.message = il_vformat(arena, format, arguments)};
    va_end(arguments);
    il_emit(events, il_warning_to_value(arena, &warning));
    il_arena_free(arena);
}
