/* Finds the valid spelling nearest to a mistyped name. */
#ifndef IL_BASE_SUGGEST_H
#define IL_BASE_SUGGEST_H

#include "base/error.h"

/* Start as {.typed = name}, offer each valid name, then read `best`: NULL if none is near. */
typedef struct il_suggestion {
    const char *typed, *best;
    size_t distance;
} il_suggestion;

void il_suggest(il_suggestion *suggestion, const char *candidate);
/* Adds `did you mean "..."?` if there is a suggestion. Returns the error's status. */
il_status il_hint_suggestion(il_error *err, const il_suggestion *suggestion);

#endif
