/* The daemon's latest events, numbered, in memory. Safe across threads.
 * Numbers start from the clock, so they go on rising after a restart. */
#ifndef IL_DAEMON_JOURNAL_H
#define IL_DAEMON_JOURNAL_H

#include "base/value.h"

typedef struct il_journal il_journal;

typedef struct il_journal_entry {
    int64_t number;
    char *json; /* {seq, ts, type, entity, payload} */
} il_journal_entry;

typedef IL_VEC(il_journal_entry) il_journal_entries;

il_journal *il_journal_new(void);
void il_journal_free(il_journal *journal);

/* `added` is called on the adding thread. After this returns, the former one is not called again.
 */
void il_journal_listen(il_journal *journal, void (*added)(void *context), void *context);
void il_journal_add(il_journal *journal, const il_value *event);

int64_t il_journal_last(il_journal *journal);
/* The first `limit` of those that are kept and come after the number `after`. */
il_journal_entries il_journal_read(il_journal *journal, il_arena *arena, int64_t after,
                                   size_t limit);

#endif
