#include "ops/tried.h"

#include <string.h>

/* An entry's digest of its checks is followed by that of its descriptions, after a space. */
static int checks_length(const il_entry *entry) { return (int)strcspn(entry->checks_digest, " "); }

const char *il_model_as_tried(il_arena *arena, const il_model *model) {
    return il_format(arena, "%s %s", model->fingerprint, model->checks_digest);
}

const char *il_entry_as_tried(il_arena *arena, const il_entry *entry) {
    if (!entry) return NULL;
    return il_format(arena, "%s %.*s", entry->fingerprint, checks_length(entry),
                     entry->checks_digest);
}

bool il_entry_has_checks_of(const il_entry *entry, const il_model *model) {
    return entry && checks_length(entry) == (int)strlen(model->checks_digest) &&
           il_starts_with(entry->checks_digest, model->checks_digest);
}

bool il_entry_publishes(const il_entry *entry, const il_model *model) {
    return il_entry_has_checks_of(entry, model) && il_equal(entry->fingerprint, model->fingerprint);
}
