#include "ops/overhearing.h"

enum { MOST_WARNINGS = 200 };

static void keep(il_value *warnings, const il_value *event) {
    const char *message = il_get_string(event, "message");
    for (size_t i = 0; i < il_size(warnings); i++)
        if (il_equal(il_get_string(il_at(warnings, i), "message"), message)) return;
    il_value *kept = il_add_object(warnings);
    for (size_t i = 0; i < il_size(event); i++) {
        const char *key = event->members.items[i].key;
        if (!il_equal(key, "type")) il_put(kept, key, il_value_copy(kept->arena, il_at(event, i)));
    }
}

static void overhear(void *context, const il_value *event) {
    il_overhearing *self = context;
    if (il_equal(il_get_string(event, "type"), "warning")) {
        pthread_mutex_lock(&self->mutex);
        if (il_size(self->warnings) < MOST_WARNINGS) keep(self->warnings, event);
        pthread_mutex_unlock(&self->mutex);
    }
    il_emit(&self->original, event);
}

void il_overhearing_start(il_overhearing *self, il_events *events) {
    *self = (il_overhearing){events, *events, PTHREAD_MUTEX_INITIALIZER, il_list(il_arena_new())};
    *events = (il_events){overhear, self};
}

il_value *il_overheard_warnings(il_overhearing *self, il_arena *arena) {
    pthread_mutex_lock(&self->mutex);
    il_value *warnings = il_value_copy(arena, self->warnings);
    pthread_mutex_unlock(&self->mutex);
    return warnings;
}

void il_overhearing_stop(il_overhearing *self) {
    *self->overheard = self->original;
    il_arena_free(self->warnings->arena);
}
