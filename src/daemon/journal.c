#include "daemon/journal.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"

enum { KEPT = 10000 };

struct il_journal {
    pthread_mutex_t mutex;
    int64_t before_first, last;
    char *entries[KEPT]; /* a ring, by number */
    void (*added)(void *context);
    void *context;
};

il_journal *il_journal_new(void) {
    il_journal *journal = il_heap_alloc(sizeof *journal);
    pthread_mutex_init(&journal->mutex, NULL);
    journal->before_first = journal->last = il_now();
    return journal;
}

void il_journal_free(il_journal *journal) {
    for (size_t i = 0; i < KEPT; i++) free(journal->entries[i]);
    free(journal);
}

void il_journal_listen(il_journal *journal, void (*added)(void *context), void *context) {
    pthread_mutex_lock(&journal->mutex);
    journal->added = added;
    journal->context = context;
    pthread_mutex_unlock(&journal->mutex);
}

static const char *entity_of(const il_value *event) {
    static const char *const keys[] = {"model", "run", "stream"};
    for (size_t i = 0; i < IL_COUNT(keys); i++)
        if (il_get_string(event, keys[i])) return il_get_string(event, keys[i]);
    return NULL;
}

static char *write_entry(int64_t number, const il_value *event) {
    il_arena *arena = il_arena_new();
    il_value *entry = il_object(arena);
    il_put_int(entry, "seq", number);
    il_put_string(entry, "ts", il_time_format(arena, il_now()));
    il_put_string(entry, "type", il_get_string(event, "type"));
    il_put_string(entry, "entity", entity_of(event));
    il_value *payload = il_put_object(entry, "payload");
    for (size_t i = 0; i < il_size(event); i++)
        if (!il_equal(event->members.items[i].key, "type"))
            il_put(payload, event->members.items[i].key, il_at(event, i));
    const char *json = il_json(arena, entry);
    size_t size = strlen(json) + 1;
    char *copy = memcpy(il_heap_alloc(size), json, size);
    il_arena_free(arena);
    return copy;
}

void il_journal_add(il_journal *journal, const il_value *event) {
    pthread_mutex_lock(&journal->mutex);
    char **slot = &journal->entries[++journal->last % KEPT];
    free(*slot);
    *slot = write_entry(journal->last, event);
    if (journal->last - journal->before_first > KEPT) journal->before_first++;
    if (journal->added) journal->added(journal->context);
    pthread_mutex_unlock(&journal->mutex);
}

int64_t il_journal_last(il_journal *journal) {
    pthread_mutex_lock(&journal->mutex);
    int64_t last = journal->last;
    pthread_mutex_unlock(&journal->mutex);
    return last;
}

il_journal_entries il_journal_read(il_journal *journal, il_arena *arena, int64_t after,
                                   size_t limit) {
    il_journal_entries entries = {0};
    pthread_mutex_lock(&journal->mutex);
    if (after < journal->before_first) after = journal->before_first;
    while (after < journal->last && entries.count < limit) {
        after++;
        IL_PUSH(arena, entries, {after, il_strdup(arena, journal->entries[after % KEPT])});
    }
    pthread_mutex_unlock(&journal->mutex);
    return entries;
}
