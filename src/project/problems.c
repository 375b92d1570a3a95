#include "project/problems.h"

static size_t most_shown(const il_problems *problems) { return problems->shows_many ? 500 : 20; }

bool il_problems_full(const il_problems *problems) {
    return problems->count > most_shown(problems);
}

il_error *il_problem_take(il_problems *problems, il_location location, il_error *err) {
    il_error_locate(err, location);
    il_error_locate(err, problems->fallback);
    problems->count++;
    il_error_clear(&problems->unshown);
    il_error *last = il_problems_full(problems) ? &problems->unshown : &problems->shown;
    il_error_append(last, err);
    while (last->next) last = last->next;
    return last;
}

il_error *il_problem(il_problems *problems, il_location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = il_vformat(problems->arena, format, arguments);
    va_end(arguments);
    il_error err = {0};
    il_error_set(&err, IL_EDEFINITION, location, "%s", message);
    return il_problem_take(problems, location, &err);
}

void il_problem_warn(il_problems *problems, il_location location, const char *hint,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    IL_PUSH(problems->arena, problems->warnings,
            {il_vformat(problems->arena, format, arguments), hint, location});
    va_end(arguments);
}

il_status il_problems_finish(il_problems *problems, il_error *err) {
    if (!problems->count) return IL_OK;
    if (il_problems_full(problems)) {
        il_error_set(&problems->unshown, IL_EDEFINITION, (il_location){0}, "%s not shown",
                     il_counted(problems->arena, (int64_t)(problems->count - most_shown(problems)),
                                "further error"));
        il_error_append(&problems->shown, &problems->unshown);
    }
    il_error_clear(err);
    return il_error_append(err, &problems->shown);
}
