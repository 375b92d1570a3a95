/* Collects what is wrong with a project, so that one run reports several faults. */
#ifndef IL_PROJECT_PROBLEMS_H
#define IL_PROJECT_PROBLEMS_H

#include "base/events.h"

/* Starts as {.arena = arena}, and ends with il_problems_finish. */
typedef struct il_problems {
    il_arena *arena;
    il_location fallback; /* for values that know no place of their own */
    size_t count;
    il_warnings warnings;
    il_error shown, unshown;
    bool shows_many; /* as an editor can, file by file */
} il_problems;

/* Each returns the error that it recorded, to which a hint can be added. */
il_error *il_problem(il_problems *problems, il_location location, const char *format, ...)
    IL_PRINTF(3, 4);
il_error *il_problem_take(il_problems *problems, il_location location, il_error *err);

/* `hint` may be NULL. */
void il_problem_warn(il_problems *problems, il_location location, const char *hint,
                     const char *format, ...) IL_PRINTF(4, 5);

/* Further problems are only counted, so a search for a hint would be wasted. */
bool il_problems_full(const il_problems *problems);

il_status il_problems_finish(il_problems *problems, il_error *err);

#endif
