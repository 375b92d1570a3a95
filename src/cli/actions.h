/* Words for what a plan does to a model. */
#ifndef IL_CLI_ACTIONS_H
#define IL_CLI_ACTIONS_H

#include "base/value.h"

typedef struct il_action_words {
    const char *action, *doing, *done; /* "build", "building", "built" */
} il_action_words;

const il_action_words *il_action_words_for(const char *action);
/* {inserted, updated, deleted} as "1,200 rows" or "3 inserted, 1 deleted"; "" for NULL. */
const char *il_show_row_changes(il_arena *arena, const char *action, const il_value *rows);

#endif
